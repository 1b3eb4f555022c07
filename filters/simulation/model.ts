// What a user writes to describe a simulation.
import type { FieldChoice } from '../data/fields.ts';
import type { Control } from '../graph/control.ts';
import type { Source } from '../graph/node.ts';
import type { Tuple } from '../worklet/tuples.ts';

/** A number for each field. */
export type Cell<Name extends string = string> = Readonly<Record<Name, number>>;

export interface Surroundings<Name extends string = string> {
  /** Of each field, from the nearest neighbours along each axis. */
  readonly laplacian: Cell<Name>;
  /** The fields at a constant offset of up to 4 cells. Past a wall or the mask, it gives what the wall says. */
  readonly at: (dx: number, dy?: number, dz?: number) => Cell<Name>;
  /** Whether the cell at a constant offset is simulated: it is neither past a wall nor masked out. */
  readonly open: (dx: number, dy?: number, dz?: number) => boolean;
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export interface Past<Name extends string = string> {
  /** The cell in the frame before, which was `elapsed` steps ago. */
  readonly previous: Cell<Name>;
  readonly elapsed: number;
}

/** Gives the cell's next values. A field that it leaves out stays as it is. */
export type Step<Name extends string = string> = (
  cell: Cell<Name>,
  parameters: Cell,
  surroundings: Surroundings<Name>,
) => Partial<Cell<Name>>;

/** Gives a number, a vector or a list. */
export type Derived<Name extends string = string> = (
  cell: Cell<Name>,
  parameters: Cell,
  surroundings: Surroundings<Name> & Past<Name>,
) => Tuple;

/** `scale * value + bias`, of a field in a dataset or a file. */
export interface Loaded {
  readonly from: Source | string;
  readonly field?: FieldChoice;
  readonly scale?: number;
  readonly bias?: number;
}

export type Initial = number | ((x: number, y: number, z: number) => number | boolean) | Source | Loaded;

/** `fixed` holds the values just outside. Nothing flows through the wall in the fields that it leaves out. */
export type Wall = 'noFlux' | { readonly fixed: Cell };
export type AxisWalls = 'periodic' | Wall | readonly [low: Wall, high: Wall];
export type Walls = 'periodic' | Wall | { x?: AxisWalls; y?: AxisWalls; z?: AxisWalls; mask?: Wall };

/** `min` and `max` are the ends of its slider. */
export type Declared = number | { value: number; min: number; max: number } | Pick<Control, 'value' | 'widget'>;

export type GridSpec =
  | readonly number[]
  | { dimensions: readonly number[]; spacing?: number | readonly number[]; origin?: readonly number[] };

/** What can be swapped while a simulation runs. */
export interface Rules<Name extends string = string> {
  readonly step: Step<Name>;
  readonly parameters?: Readonly<Record<string, Declared>>;
  /** Fields that are computed from the state when something looks at it. */
  readonly derived?: Readonly<Record<string, Derived<Name> | undefined>>;
}

export interface Model<Name extends string = string> extends Rules<NoInfer<Name>> {
  /** Points along two or three axes. Default: the grid of the first field that comes from a dataset. */
  readonly grid?: GridSpec;
  readonly fields: Readonly<Record<Name, Initial>>;
  /** Default `'periodic'`, also for an axis that is left out. */
  readonly walls?: Walls;
  /** Cells where it is 0 or false are not simulated. */
  readonly mask?: Initial;
  /** Default 10. */
  readonly stepsPerFrame?: number;
  /** The most frames that are kept: 256 by default, and as many as fit in `historyBytes`, 256 MiB by default. */
  readonly historyLength?: number;
  readonly historyBytes?: number;
}
