import type { Kernel, Program } from '../worklet/ir.ts';
import type { Column } from './column.ts';
import type { Scope } from './scope.ts';
import type { DeviceName } from './settings.ts';

export interface Progress {
  readonly signal?: AbortSignal;
  readonly report?: (fraction: number) => void;
}

/** A kernel with the arguments of one dispatch. */
export interface Launch<K extends Kernel = Kernel> {
  readonly kernel: K;
  /** One for each of the kernel's arrays, and one number for each of its uniforms. */
  readonly columns: readonly Column[];
  readonly uniforms: readonly number[];
  /** Items along x, y and z. None is zero. */
  readonly shape: readonly [number, number, number];
}

/** Sets bit `i % 32` of a row's word `i / 32` where value `i` of that row is at least `threshold`. */
export interface Packing {
  readonly values: Column;
  readonly rowLength: number;
  /** A value of the column's type. */
  readonly threshold: number;
  readonly words: Column<'int32'>;
  /** Its one value is set to 1 if a NaN is met. */
  readonly metNaN: Column<'int32'>;
}

export type Pass = () => void | Promise<void>;

/** A quicker way to apply one kernel many times. */
export interface Repeater {
  /** The most applications in one pass. */
  readonly most: number;
  /** Gives a function that starts a pass of that many applications, each time that it is called. */
  prepare(launch: Launch<Program>, times: number): Promise<Pass>;
}

export interface Device {
  readonly name: DeviceName;
  /** How many consecutive outputs an item should make when it must first search for where they come from. */
  readonly outputsPerItem: number;
  canRun(launch: Launch<Program>): boolean;
  run(launch: Launch<Program>, progress: Progress): Promise<void>;
  /** For a launch whose outputs are its next inputs. `sources` has, for each array that it writes, the one that this replaces. */
  repeater?(launch: Launch<Program>, sources: ReadonlyMap<number, number>): Repeater | undefined;
  pack(packing: Packing, progress: Progress): Promise<void>;
  /** Replaces each value with the sum of those before it. The last sum saturates at 2^31 - 1. */
  scan(counts: Column<'int32'>, scratch: Scope, progress: Progress): Promise<void>;
  /** Resolves when everything that was launched is done. */
  finish(): Promise<void>;
}

/** The GPU failed, where workers may well succeed. */
export class GpuError extends Error {
  override name = 'GpuError';
}

export class GpuMemoryError extends GpuError {}

export const itemCount = ([nx, ny, nz]: Launch['shape']): number => nx * ny * nz;
