// Reads a PLOT3D grid with its solution, and derives velocity and pressure.
import { type Data, type Field, GHOST_FIELD } from '../../data/data.ts';
import { cellCountOf, cellDimensionsOf, type MultiblockGrid, type StructuredGrid } from '../../data/grids.ts';
import type { Scope } from '../../device/scope.ts';
import type { TypedArray } from '../../worklet/element-types.ts';
import type { InputFile } from '../files/file-system.ts';
import { nameOf } from '../files/paths.ts';
import type { Reading } from '../reading.ts';
import { range, readNumbers, readPart, type Slice, stackedArray, type StoredArray } from '../volume/arrays.ts';
import { readVariable, readVolume, type Variable } from '../volume/volume.ts';
import { type Block, gridBlocks, solutionBlocks } from './layout.ts';

const gridEnding = /(\.(xyz|x|g|grd|p3d)|xyz\.bin)$/i;
const solutionEnding = /(\.q|q\.bin)$/i;
const [HIDDEN_POINT, HIDDEN_CELL] = [2, 32];

export function read(file: InputFile, reading: Reading): Promise<Data> {
  const name = nameOf(reading.path);
  const partner = (own: RegExp, other: RegExp): string | undefined =>
    reading.members().find((found) => other.test(found) && found.replace(other, '') === name.replace(own, ''));

  if (solutionEnding.test(name) && !reading.options.q) {
    const grid = partner(solutionEnding, gridEnding);
    if (!grid)
      throw new Error("It is a solution, and no grid beside it has its name. Read the grid, with this file as 'q'.");
    return reading.companion(grid, (gridFile) => {
      const blocks = gridBlocks(gridFile);
      return readBlocks(reading, blocks, solutionBlocks(file, blocks));
    });
  }
  const blocks = gridBlocks(file);
  const { q = partner(gridEnding, solutionEnding) } = reading.options;
  if (q === undefined) return readBlocks(reading, blocks);
  return reading.companion(q, (solution) => readBlocks(reading, blocks, solutionBlocks(solution, blocks)));
}

async function readBlocks(reading: Reading, grid: Block[], solution?: Block[]): Promise<Data> {
  const { scope, options, job } = reading;
  const { gamma = 1.4 } = options;
  const blocks: MultiblockGrid['blocks'][number][] = [];
  for (const [at, { dimensions, values, extra: blanks }] of grid.entries()) {
    const flow = solution?.[at];
    const variables = flow ? flowVariables(scope, flow.values, gamma) : [];
    if (blanks) {
      variables.push({ name: 'IBlank', categorical: true, array: blanks, axes: ['z', 'y', 'x'] });
      variables.push({
        name: GHOST_FIELD,
        categorical: true,
        array: hiddenPoints(scope, blanks),
        axes: ['z', 'y', 'x'],
      });
    }
    const others: Field[] = [];
    if (flow) {
      const column = scope.allocate(flow.values.type, 5);
      (column.write() as Float64Array).set([...(await readNumbers(scope, flow.extra!)), gamma]);
      others.push({ name: 'Properties', association: 'dataset', components: 1, column });
    }
    const coordinates = vectorIn(values, 0, values.shape[0]);
    const data = await readVolume(reading, {
      lattice: { kind: 'curvilinear', dimensions, positions: (slices) => readVariable(reading, coordinates, slices) },
      variables,
      others,
    });
    blocks.push({
      name: '',
      data: blanks && !job.outline ? { ...data, fields: [...data.fields, hiddenCells(scope, data)] } : data,
    });
  }
  const notes = solution ? [] : ["No solution beside it has its name. 'q' can give one."];
  return { grid: { kind: 'multiblock', blocks }, fields: [], notes };
}

/** Three components from `first` on, of which a flat grid stores two. */
const vectorIn = (values: StoredArray, first: number, rank: number): Pick<Variable, 'array' | 'axes'> => ({
  axes: ['c', 'z', 'y', 'x'],
  array: stackedArray(values.type, [3], values.shape.slice(1), (component) => ({
    read: async (slices, into) =>
      component < rank
        ? values.read([range(1, first + component), ...slices], into)
        : void (into as Float64Array).fill(0),
  })),
});

function flowVariables(scope: Scope, values: StoredArray, gamma: number): Variable[] {
  const { type, shape } = values;
  const rank = shape[0] - 2;
  const momentum = vectorIn(values, 1, rank);
  /** Lends the density, momentum and energy of a part, one after the other. */
  const derived =
    (compute: (stored: Float64Array, count: number, into: Float64Array) => void) =>
    async (slices: readonly Slice[], into: TypedArray): Promise<void> => {
      const stored = await readPart(scope, values, [range(rank + 2), ...slices.slice(1)]);
      compute(stored.view() as Float64Array, stored.length / (rank + 2), into as Float64Array);
      scope.drop(stored);
    };
  // As in VTK, a density of zero counts as one.
  const velocity = derived((stored, count, into) => {
    for (let at = 0; at < into.length; at++)
      into[at] = at < rank * count ? stored[count + at] / (stored[at % count] || 1) : 0;
  });
  const pressure = derived((stored, count, into) => {
    for (let at = 0; at < count; at++) {
      let square = 0;
      for (let axis = 1; axis <= rank; axis++) square += stored[axis * count + at] ** 2;
      into[at] = (gamma - 1) * (stored[(rank + 1) * count + at] - square / 2 / (stored[at] || 1));
    }
  });
  return [
    { name: 'Density', role: 'scalars', array: values, axes: [0, 'z', 'y', 'x'] },
    { name: 'Momentum', ...momentum },
    { name: 'StagnationEnergy', array: values, axes: [rank + 1, 'z', 'y', 'x'] },
    {
      name: 'Velocity',
      role: 'vectors',
      array: { type, shape: shape.with(0, 3), read: velocity },
      axes: momentum.axes,
    },
    { name: 'Pressure', array: { type, shape: shape.with(0, 1), read: pressure }, axes: momentum.axes },
  ];
}

const hiddenPoints = (scope: Scope, blanks: StoredArray): StoredArray => ({
  type: 'uint8',
  shape: blanks.shape,
  async read(slices, into) {
    const stored = await readPart(scope, blanks, [...slices]);
    stored.view().forEach((blank, at) => (into[at] = blank === 0 ? HIDDEN_POINT : 0));
    scope.drop(stored);
  },
});

/** A cell is hidden if any of its corners is. */
function hiddenCells(scope: Scope, { grid, fields }: Data<StructuredGrid>): Field {
  const points = fields.find(({ name }) => name === GHOST_FIELD)!;
  const hidden = points.column.view();
  const [nx, ny] = grid.dimensions;
  const [cx, cy] = cellDimensionsOf(grid);
  const corners = [1, nx, nx * ny].reduce(
    (found, step, axis) => (grid.dimensions[axis] > 1 ? found.flatMap((corner) => [corner, corner + step]) : found),
    [0],
  );
  const flags = Uint8Array.from({ length: cellCountOf(grid) }, (_, cell) => {
    const first = (cell % cx) + nx * ((Math.floor(cell / cx) % cy) + ny * Math.floor(cell / cx / cy));
    return corners.some((corner) => hidden[first + corner]) ? HIDDEN_CELL : 0;
  });
  return { ...points, association: 'cell', column: scope.copyOf(flags) };
}
