// Compares a dataset with an entry of the corpus's expected.json.
import { expect } from 'vitest';
import { cellCountOf, isStructured, pointCountOf } from '../../filters/data/grids.ts';
import { Scope } from '../../filters/device/scope.ts';
import { toUnstructured } from '../../filters/io/assemble/convert.ts';
import { extentOf } from '../../filters/io/assemble/grids.ts';
import { listsOf, positionsOf } from './support.ts';

const kindNames = {
  ImageData: 'image',
  RectilinearGrid: 'rectilinear',
  StructuredGrid: 'curvilinear',
  UnstructuredGrid: 'unstructured',
  PolyData: 'polydata',
};

/** `scale` is the size against which the error counts. NaN is written null. */
export function expectNear(actual, expected, label, tolerance = 1e-9, scale = 0) {
  const [found, wanted] = [[actual].flat(2), [expected].flat(2)];
  const size = Math.max(scale, ...wanted.map((value) => Math.abs(value)));
  const isNear = (value, at) =>
    wanted[at] === null ? !Number.isFinite(value) : Math.abs(value - wanted[at]) <= tolerance * size;
  expect(
    found.map((value, at) => (isNear(value, at) ? wanted[at] : value)),
    label,
  ).toEqual(wanted);
}

export function checkValues(values, array, tolerance = 1e-9) {
  const { components, tuples, name } = array;
  expect(values.length, name).toBe(tuples * components);
  const rows = array.at?.map((at) => Array.from(values.slice(at * components, (at + 1) * components)));
  if (array.dtype === 'string') return expect(rows, name).toEqual(array.values);
  if (!rows) return;
  for (let component = 0; component < components; component++) {
    let [min, max, sum, orderSum, count] = [Infinity, -Infinity, 0, 0, 0];
    for (let tuple = 0; tuple < tuples; tuple++) {
      const value = Number(values[tuple * components + component]);
      if (Number.isNaN(value)) continue;
      min = Math.min(min, value);
      max = Math.max(max, value);
      sum += value;
      orderSum += value * ((tuple % 251) + 1);
      count++;
    }
    const found = [min, max, sum / count, ...rows.map((row) => Number(row[component]))];
    const wanted = [array.min, array.max, array.mean, ...array.values].map((row) => row[component]);
    expectNear(found, wanted, `${name}: min, max, mean and samples`, tolerance);
    if (array.orderSum[component] === null) continue;
    expectNear(orderSum, array.orderSum[component], `${name}: order`, tolerance, count * Math.max(-min, max, 0));
  }
}

export async function checkGeometry(grid, entry, tolerance = 1e-9) {
  expect(grid.kind).toBe(kindNames[entry.kind]);
  expect([pointCountOf(grid), cellCountOf(grid)]).toEqual([entry.points, entry.cells]);
  if (entry.points === 0) return;
  if (isStructured(grid)) expect([grid.dimensions, extentOf(grid)]).toEqual([entry.dimensions, entry.extent]);
  if (grid.kind === 'image') {
    // A flat axis whose spacing is zero gets a spacing of one, and a direction at right angles to the others.
    const unset = (at) => entry.spacing[at % 3] === 0;
    expectNear(grid.origin, entry.origin, 'origin', tolerance, 1);
    for (const key of ['spacing', 'direction']) {
      const [found, wanted] = [grid[key], entry[key]].map((numbers) => numbers.filter((_, at) => !unset(at)));
      expectNear(found, wanted, key, tolerance, 1);
    }
  }
  const positionOf = await positionsOf(grid);
  expectNear(entry.samplePoints.at.map(positionOf), entry.samplePoints.xyz, 'samplePoints', tolerance);
  if (entry.pointType) expect(grid.points.exact ? 'float64' : 'float32').toBe(entry.pointType);
  if (!entry.sampleCells) return;

  const scope = new Scope();
  const { cells, types } = toUnstructured(scope, grid);
  const lists = listsOf(cells);
  const typeOf = (cell) => (typeof types === 'number' ? types : types.view()[cell]);
  const counts = {};
  for (const cell of lists.keys()) counts[typeOf(cell)] = (counts[typeOf(cell)] ?? 0) + 1;
  expect(counts).toEqual(entry.cellTypes);
  for (const [sample, cell] of entry.sampleCells.at.entries()) {
    const { type, size, ids } = entry.sampleCells.cells[sample];
    // The seams between pieces are welded, so there a cell has other points at the same positions.
    const identify = (id) => (entry.notes?.pieces > 1 ? positionOf(id) : id);
    expect([typeOf(cell), lists[cell].length]).toEqual([type, size]);
    expect(lists[cell].slice(0, ids.length).map(identify)).toEqual(ids.map(identify));
  }
  scope.release();
}

const roles = { Scalars: 'scalars', Vectors: 'vectors', Normals: 'normals', Tensors: 'tensors' };

/** With `derived`, there are also velocity and pressure, and velocity is the default vector. */
export function checkArrays({ fields, texts = [] }, arrays, { derived = false } = {}) {
  const all = [...fields, ...texts];
  expect(all.map(({ name }) => name)).toHaveLength(arrays.length + (derived ? 2 : 0));
  for (const array of arrays) {
    const association = array.association.replace('field', 'dataset');
    const field = all.find((found) => found.name === (array.name || 'values') && found.association === association);
    expect(field, array.name).toMatchObject({ components: array.components });
    expect(field.column?.type ?? 'string', array.name).toBe(array.dtype.replace('bit', 'uint8'));
    const marked = derived && array.name === 'Momentum' ? all.find(({ name }) => name === 'Velocity') : field;
    if (roles[array.attribute]) expect(marked.role, array.name).toBe(roles[array.attribute]);
    checkValues(field.column?.view() ?? field.values, array);
  }
}
