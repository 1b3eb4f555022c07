// Datasets from arrays in memory. Each builder copies its input and checks it.
import type { Scope } from '../device/scope.ts';
import { columnOf, type Numbers, numbersOf } from './build/arrays.ts';
import { cellListOf, type CellsSpec, cellTypesOf, type CellTypesSpec, vertexForEachPoint } from './build/cell-specs.ts';
import { polyGrid, unstructuredGrid } from './build/cells.ts';
import { type FieldsSpec, fieldsOf } from './build/field-specs.ts';
import { checkedData } from './build/fields.ts';
import { curvilinearGrid, imageGrid, rectilinearGrid } from './build/structured.ts';
import { cellSizeOf } from './cell-types.ts';
import type { Data } from './data.ts';
import { IDENTITY, type Points, polyCellKinds, type SingleGrid, type Triple, triple } from './grids.ts';
import { pointsFrom } from './points.ts';

export type { CellsSpec, CellTypesSpec } from './build/cell-specs.ts';
export type { FieldSpec, FieldsSpec } from './build/field-specs.ts';

interface DataSpec {
  /** Fields by name, or one field, which is then called `values`. */
  pointData?: FieldsSpec;
  cellData?: FieldsSpec;
  /** Arrays of any length that describe the whole dataset. */
  fieldData?: FieldsSpec;
  axisUnits?: Triple<string>;
}

interface StructuredSpec extends DataSpec {
  /** The number of points along x, y and z. Missing axes have one. In every array, x varies fastest. */
  dimensions?: ArrayLike<number>;
  /** A NumPy array's shape, in place of `dimensions`. */
  shape?: ArrayLike<number>;
  /** With `'C'`, the default, `shape` is `[nz, ny, nx]`. With `'F'` it is `[nx, ny, nz]`. */
  order?: 'C' | 'F';
}

export interface ImageSpec extends StructuredSpec {
  origin?: ArrayLike<number>;
  /** For all axes, or for each. */
  spacing?: number | ArrayLike<number>;
  /** A 3 by 3 matrix, row by row, whose columns are the axes. */
  direction?: ArrayLike<number> | readonly ArrayLike<number>[];
}

export interface RectilinearSpec extends DataSpec {
  /** The coordinates along each axis, ascending or descending. Default: `[0]`. */
  x?: Numbers;
  y?: Numbers;
  z?: Numbers;
}

/** x, y and z of each point, flat or as triples. */
type PointsSpec = Numbers | readonly ArrayLike<number>[];

export interface CurvilinearSpec extends StructuredSpec {
  points: PointsSpec;
}

export interface UnstructuredSpec extends DataSpec {
  points: PointsSpec;
  /** A flat list of ids will do where one type fixes the size. */
  cells: CellsSpec | Numbers;
  types: CellTypesSpec;
  /** Each face's points, and each cell's faces. A cell that is not a polyhedron has none. */
  polyhedra?: { faces: CellsSpec; cellFaces: CellsSpec };
}

/** With no cells at all, each point becomes a vertex. */
export interface PolydataSpec extends DataSpec, Partial<Record<(typeof polyCellKinds)[number], CellsSpec>> {
  points: PointsSpec;
}

const dataKeys = ['pointData', 'cellData', 'fieldData', 'axisUnits'];
const sizeKeys = ['dimensions', 'shape', 'order'];

function build(scope: Scope, kind: string, spec: DataSpec, gridKeys: string[], makeGrid: () => SingleGrid): Data {
  const keys = [...gridKeys, ...dataKeys];
  if (typeof spec !== 'object' || !spec) throw new TypeError(`${kind} takes an object: { ${keys.join(', ')} }.`);
  const unknown = Object.keys(spec).find((key) => !keys.includes(key));
  if (unknown) throw new TypeError(`${kind} has no option '${unknown}'. It takes: ${keys.join(', ')}.`);

  const { axisUnits } = spec;
  if (
    axisUnits &&
    !(Array.isArray(axisUnits) && axisUnits.length === 3 && axisUnits.every((units) => typeof units === 'string'))
  ) {
    throw new TypeError("'axisUnits' must be three strings.");
  }
  const data = checkedData(makeGrid(), [
    ...fieldsOf(scope, 'point', spec.pointData),
    ...fieldsOf(scope, 'cell', spec.cellData),
    ...fieldsOf(scope, 'dataset', spec.fieldData),
  ]);
  return axisUnits ? { ...data, axisUnits: triple((axis) => axisUnits[axis]) } : data;
}

function padded(name: string, given: unknown, missing: number): Triple {
  const numbers = numbersOf(name, given);
  if (numbers.length < 1 || numbers.length > 3) {
    throw new RangeError(`'${name}' must have one to three numbers, not ${numbers.length}.`);
  }
  return triple((axis) => numbers[axis] ?? missing);
}

function dimensionsOf({ dimensions, shape, order }: StructuredSpec): Triple {
  if (!dimensions === !shape) throw new TypeError("Give either 'dimensions' or 'shape'.");
  if (dimensions) {
    if (order) throw new TypeError("'order' goes with 'shape'. With 'dimensions', x varies fastest.");
    return padded('dimensions', dimensions, 1);
  }
  if (order !== undefined && order !== 'C' && order !== 'F') throw new TypeError("'order' must be 'C' or 'F'.");
  const lengths = numbersOf('shape', shape);
  return padded('shape', order === 'F' ? lengths : lengths.reverse(), 1);
}

function pointsOf(scope: Scope, given: PointsSpec): Points {
  const uneven = Array.isArray(given)
    ? given.findIndex((point) => typeof point === 'object' && point?.length !== 3)
    : -1;
  if (uneven >= 0) throw new RangeError(`Point ${uneven} must be [x, y, z].`);
  const { column, components = 3 } = columnOf(scope, "'points'", given);
  if (components !== 3 || column.length % 3) {
    throw new RangeError(`'points' must hold x, y and z for each point, but it has ${column.length} numbers.`);
  }
  return pointsFrom(scope, column);
}

export const buildImage = (scope: Scope, spec: ImageSpec): Data =>
  build(scope, 'image', spec, [...sizeKeys, 'origin', 'spacing', 'direction'], () => {
    const { origin = [0], spacing = 1, direction = IDENTITY } = spec;
    return imageGrid({
      dimensions: dimensionsOf(spec),
      origin: padded('origin', origin, 0),
      spacing: typeof spacing === 'number' ? triple(() => spacing) : padded('spacing', spacing, 1),
      direction: numbersOf('direction', direction),
    });
  });

export const buildRectilinear = (scope: Scope, spec: RectilinearSpec): Data =>
  build(scope, 'rectilinear', spec, ['x', 'y', 'z'], () => {
    const given = [spec.x, spec.y, spec.z];
    if (!given.some(Boolean)) throw new TypeError("rectilinear needs the coordinates 'x', 'y' or 'z'.");
    return rectilinearGrid(triple((axis) => columnOf(scope, `'${'xyz'[axis]}'`, given[axis] ?? [0]).column));
  });

export const buildCurvilinear = (scope: Scope, spec: CurvilinearSpec): Data =>
  build(scope, 'curvilinear', spec, [...sizeKeys, 'points'], () =>
    curvilinearGrid(dimensionsOf(spec), pointsOf(scope, spec.points)),
  );

export const buildUnstructured = (scope: Scope, spec: UnstructuredSpec): Data =>
  build(scope, 'unstructured', spec, ['points', 'cells', 'types', 'polyhedra'], () => {
    const types = cellTypesOf(scope, spec.types);
    const cells = cellListOf(scope, 'cells', spec.cells, typeof types === 'number' ? cellSizeOf[types] : undefined);
    const polyhedra = spec.polyhedra && {
      faces: cellListOf(scope, 'faces', spec.polyhedra.faces),
      cellFaces: cellListOf(scope, 'cellFaces', spec.polyhedra.cellFaces),
    };
    return unstructuredGrid(scope, { points: pointsOf(scope, spec.points), cells, types, polyhedra });
  });

export const buildPolydata = (scope: Scope, spec: PolydataSpec): Data =>
  build(scope, 'polydata', spec, ['points', ...polyCellKinds], () => {
    const points = pointsOf(scope, spec.points);
    const kinds = polyCellKinds.filter((kind) => spec[kind] !== undefined);
    if (kinds.length === 0) return polyGrid(points, { vertices: vertexForEachPoint(scope, points.count) });
    return polyGrid(points, Object.fromEntries(kinds.map((kind) => [kind, cellListOf(scope, kind, spec[kind])])));
  });
