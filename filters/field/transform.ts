'use worklets';
import { type Affine, cellVolumeOf, indexGradientsOf, positionAt } from '../data/affine.ts';
import { intervalsOf } from '../data/bounds.ts';
import { CellType } from '../data/cell-types.ts';
import { coordinatesOf, type LatticeCoordinates, pointAtIndex } from '../data/coordinates.ts';
import { columnsIn, type Data, type Field } from '../data/data.ts';
import { chooseField } from '../data/fields.ts';
import {
  type CellList,
  type ImageGrid,
  pointCountOf,
  type Points,
  type SingleGrid,
  type Triple,
  triple,
} from '../data/grids.ts';
import { localOrigin } from '../data/points.ts';
import { floatTypeFor } from '../data/scalars.ts';
import { rankOfType } from '../data/shapes.ts';
import { listAt } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { inside, storeLists } from '../extract/lists.ts';

import { finiteNumbers, parameter, parameterKind } from '../graph/parameters.ts';
import { blockFilter, type ValuesOf } from '../graph/plugin.ts';
import { listOf } from '../locate/elements.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { real } from '../worklet/intrinsics.ts';
import { vec3 } from '../worklet/lanes.ts';
import { storeTuple } from '../worklet/tuples.ts';
import { directionOr } from '../worklet/vectors.ts';
import { namesParameter } from './choices.ts';
import { fromRows, inTurn, rotation, scaling, translation, turned } from './matrices.ts';
import { withPoints } from './warp.ts';

const applied = ({ steps: [a, b, c], corner }: Affine, [x, y, z]: number[]): number[] =>
  listOf(3, (row) => x * a[row] + y * b[row] + z * c[row] + corner[row]);

const applyToEach = trustedWorklet(
  { from: 'element', to: 'element', map: uniform<Affine>(), toUnitLength: 'boolean' },
  ({ from, to, map, toUnitLength }, i) => {
    const [x, y, z] = applied(
      map,
      listOf(3, (axis) => real(from[3 * i + axis])),
    );
    storeTuple(to, i, toUnitLength ? directionOr(vec3(x, y, z), () => vec3(x, y, z)) : [x, y, z]);
  },
);

async function mapped<T extends 'float32' | 'float64'>(
  compute: Compute,
  from: Column,
  map: Affine,
  toUnitLength = false,
) {
  const to = compute.allocate(floatTypeFor(from) as T, from.length);
  await compute.map(applyToEach, from.length / 3, { from, to, map, toUnitLength });
  return to;
}

const moveLattice = trustedWorklet(
  { grid: uniform<LatticeCoordinates>(), to: 'element', map: uniform<Affine>() },
  ({ grid, to, map }, i, at) => {
    const { x, y, z } = pointAtIndex(grid, at);
    storeTuple(to, i, applied(map, [x, y, z]));
  },
);

async function movedPoints(compute: Compute, grid: Exclude<SingleGrid, ImageGrid>, map: Affine): Promise<Points> {
  const intervals = intervalsOf(grid);
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) =>
    positionAt(
      map,
      triple((axis) => intervals[axis][(bits >> axis) & 1]),
    ),
  );
  const [low, high] = [Math.min, Math.max].map((pick) =>
    triple((row) => pick(...corners.map((corner) => corner[row]))),
  );
  const origin = localOrigin(low, high);
  const from = (old: Triple) => inTurn([translation(old), map, translation(triple((row) => -origin[row]))]);
  const count = pointCountOf(grid);
  if (grid.kind === 'rectilinear') {
    const [coordinates, to] = [coordinatesOf(compute, grid), compute.allocate('float32', 3 * count)];
    await compute.map(moveLattice, grid.dimensions, { grid: coordinates, to, map: from(coordinates.origin) });
    return { count, origin, offsets: to };
  }
  const { offsets, exact } = grid.points;
  return {
    count,
    origin,
    offsets: await mapped<'float32'>(compute, offsets, from(grid.points.origin)),
    exact: exact && (await mapped<'float64'>(compute, exact, map)),
  };
}

function movedImage(grid: ImageGrid, map: Affine): ImageGrid {
  const axes = triple((axis) =>
    turned(
      map,
      triple((row) => grid.direction[3 * row + axis]),
    ),
  );
  const lengths = triple((axis) => Math.hypot(...axes[axis]));
  return {
    ...grid,
    origin: positionAt(map, grid.origin),
    spacing: triple((axis) => grid.spacing[axis] * lengths[axis]),
    direction: triple((row) => triple((axis) => axes[axis][row] / lengths[axis] + 0)).flat(),
  };
}

/** So that a mirrored surface still faces outwards. A strip turns over when its first point is repeated. */
function turnedOver(compute: Compute, list: CellList, types: number | Column): Promise<CellList> {
  const isStrips = types === CellType.triangleStrip;
  return storeLists(compute, list.count, typeof types === 'number' && !isStrips ? list.size : undefined, (id) => {
    const { size, point } = listAt(inside(list), id);
    const type = typeof types === 'number' ? types : inside(types)[id];
    const isLoop = type === CellType.triangle || type === CellType.quad || type === CellType.polygon;
    const extra = type === CellType.triangleStrip && size > 0 ? 1 : 0;
    const flatPlace = (at: number) => (type === CellType.pixel ? (at >> 1) | ((at & 1) << 1) : Math.max(at - extra, 0));
    return { size: size + extra, point: (at) => point(isLoop && at > 0 ? size - at : flatPlace(at)) };
  });
}

async function movedGrid(compute: Compute, grid: SingleGrid, map: Affine): Promise<SingleGrid> {
  if (grid.kind === 'image') return movedImage(grid, map);
  if (
    grid.kind === 'rectilinear' &&
    map.steps.every((step, axis) => step.every((part, row) => row === axis || part === 0))
  )
    return {
      ...grid,
      axes: triple((axis) => grid.axes[axis].map((tick) => map.corner[axis] + map.steps[axis][axis] * tick)),
    };
  const moved = withPoints(grid, await movedPoints(compute, grid, map));
  if (cellVolumeOf(map) > 0) return moved;
  if (moved.kind === 'unstructured' && moved.distinctTypes.some((type) => rankOfType(type) === 2))
    return { ...moved, cells: await turnedOver(compute, moved.cells, moved.types) };
  if (moved.kind !== 'polydata') return moved;
  return {
    ...moved,
    polygons: moved.polygons && (await turnedOver(compute, moved.polygons, CellType.polygon)),
    strips: moved.strips && (await turnedOver(compute, moved.strips, CellType.triangleStrip)),
  };
}

const factorsParameter = parameterKind<number | ArrayLike<number>, Triple>(
  'numbers',
  'a number that is not 0, or one for each axis',
  (given) => {
    const factors = finiteNumbers(typeof given === 'number' ? [given, given, given] : given, 3);
    return factors?.includes(0) ? undefined : (factors as Triple | undefined);
  },
);

type Turn = ArrayLike<number> | { readonly axis: ArrayLike<number>; readonly angle: number };

const turnParameter = parameterKind<Turn, Affine>('vector', '[x, y, z] in degrees, or { axis, angle }', (given) => {
  const angles = finiteNumbers(given, 3);
  if (angles)
    return inTurn(
      angles.map((angle, axis) =>
        rotation(
          triple((row) => +(row === axis)),
          angle,
        ),
      ),
    );
  const { axis, angle } = (given ?? {}) as Record<string, unknown>;
  const around = finiteNumbers(axis, 3) as Triple | undefined;
  return around?.some(Boolean) && Number.isFinite(angle) ? rotation(around, angle as number) : undefined;
});

const matrixParameter = parameterKind<ArrayLike<number> | readonly ArrayLike<number>[], Affine>(
  'numbers',
  'an invertible 4 by 4 matrix, row by row, whose last row is 0, 0, 0, 1',
  (given) => {
    const entries = finiteNumbers(Array.isArray(given) ? given.flatMap((row) => finiteNumbers(row) ?? row) : given, 16);
    const map = entries?.slice(12).join() === '0,0,0,1' ? fromRows(entries) : undefined;
    return map && cellVolumeOf(map) !== 0 ? map : undefined;
  },
);

const parameters = {
  matrix: matrixParameter('Applied first.', { optional: true }),
  scale: factorsParameter('About the centre. A negative factor mirrors.', { default: 1 }),
  rotate: turnParameter('About the centre: around x, then y, then z.', { default: [0, 0, 0] }),
  translate: parameter.vector('Applied last.', { default: [0, 0, 0] }),
  centre: parameter.vector('What scaling and rotating leave in place.', { default: [0, 0, 0] }),
  vectors: namesParameter('The fields that turn with it, beside normals. Default: those marked as vectors.', {
    optional: true,
  }),
};

function mapOf({ matrix, scale, rotate, translate, centre }: ValuesOf<typeof parameters>): Affine {
  const toCentre = translation(triple((row) => -centre[row]));
  return inTurn([
    matrix ?? scaling([1, 1, 1]),
    toCentre,
    scaling(scale),
    rotate,
    translation(centre),
    translation(translate),
  ]);
}

function turningIn(input: Data, names: string[] | undefined): Field[] {
  const named = names?.map((name) => chooseField(input, name, { owner: 'transform', shape: 'vector' }).field);
  const flat = named?.find(({ components }) => components !== 3);
  if (flat)
    throw new TypeError(`transform turns vectors of three components, and '${flat.name}' has ${flat.components}.`);
  return input.fields.filter(
    (field) => field.role === 'normals' || (named?.includes(field) ?? field.role === 'vectors'),
  );
}

/**
 * Scales, rotates and moves a dataset. An image stays an image, and shares its values.
 *
 * @example
 * const placed = part.transform({ scale: 0.001, rotate: [0, 0, 90], translate: [2, 0, 0] });
 */
export const transform = blockFilter({
  name: 'transform',
  doc: 'Scales, rotates and moves a dataset.',
  parameters,
  reach: 'local',
  workload(input, { vectors }) {
    const points = input.grid.kind === 'image' ? 0 : pointCountOf(input.grid);
    const columns = [...columnsIn(input.grid), ...turningIn(input, vectors).map(({ column }) => column)];
    return { columns: columns.filter(({ type }) => !type.endsWith('64')), nanoseconds: 3 * points };
  },

  async run(input, { compute, parameters: given }) {
    const map = mapOf(given);
    const linear: Affine = { corner: [0, 0, 0], steps: map.steps };
    const onlyMoves = map.steps.every((step, axis) => step.every((part, row) => part === +(row === axis)));
    const turning = onlyMoves ? [] : turningIn(input, given.vectors);
    const fields: Field[] = [];
    for (const field of input.fields) {
      const isNormals = field.role === 'normals';
      const own = isNormals ? { ...linear, steps: indexGradientsOf(map) } : linear;
      fields.push(
        turning.includes(field) ? { ...field, column: await mapped(compute, field.column, own, isNormals) } : field,
      );
    }
    const left = input.fields.filter(
      (field) => !onlyMoves && [3, 6, 9].includes(field.components) && !turning.includes(field),
    );
    const notes =
      left.length > 0 ? [`Not turned with the grid: ${left.map(({ name }) => `'${name}'`).join(', ')}.`] : undefined;
    return { ...input, grid: await movedGrid(compute, input.grid, map), fields, notes };
  },
});
