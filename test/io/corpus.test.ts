import { readFileSync } from 'node:fs';
import { constants, inflateSync } from 'node:zlib';
import { inspect } from 'isoflux';
import { describe, expect, test } from 'vitest';
import { leavesOf } from '../../filters/data/data.ts';
import { cellCountOf, pointCountOf } from '../../filters/data/grids.ts';
import { corpus } from '../support/index.ts';
import { checkArrays, checkGeometry, checkValues, expectNear } from './corpus-checks.ts';
import { positionsOf, withFile } from './support.ts';

async function checkDataset(data, entry, options) {
  if (entry.kind !== 'FieldData') await checkGeometry(data.grid, entry);
  checkArrays(data, entry.arrays, options);
}

async function checkBlocks(data, blocks, options) {
  const leaves = leavesOf(data);
  expect(leaves).toHaveLength(blocks.length);
  for (const [at, block] of blocks.entries()) await checkDataset(leaves[at], block, options);
}

/** The values of the chosen fields, one after the other, for each step in turn. */
async function valuesOverTime(file, options, choose) {
  const parts = [];
  for (const time of (await inspect(file, options)).times ?? [undefined]) {
    const collect = (data) => parts.push(...choose(data).map(({ column }) => column.view().slice()));
    await withFile(file, options, collect, { time });
  }
  const all = new Float64Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((at, part) => (all.set(part, at), at + part.length), 0);
  return all;
}

async function checkVtk(file, entry) {
  for (const time of entry.times ?? [undefined]) {
    const blocks = entry.blocks?.filter((block) => block.time === time);
    const check = (data) => {
      expect(data.times).toEqual(entry.times);
      return blocks ? checkBlocks(data, blocks) : checkDataset(data, entry);
    };
    await withFile(file, {}, check, { time });
  }
}

/** VTK keeps the partitions apart, and we join them. */
async function checkVtkHdf(file, entry) {
  for (const [step, time] of [
    [entry, entry.times[0]],
    [entry.lastStep, entry.times.at(-1)],
  ]) {
    const check = async ({ grid, fields, times }) => {
      expect(times).toEqual(entry.times);
      expect([pointCountOf(grid), cellCountOf(grid)]).toEqual([step.points, step.cells]);
      const positionOf = await positionsOf(grid);
      let [point, cell] = [0, 0];
      for (const { points, cells, samplePoints, sampleCells, arrays } of step.blocks) {
        expect(samplePoints.at.map((at) => positionOf(point + at))).toEqual(samplePoints.xyz);
        const ids = (at) => [...grid.polygons.connectivity.view().subarray(3 * (cell + at), 3 * (cell + at + 1))];
        expect(sampleCells.at.map(ids)).toEqual(sampleCells.cells.map((found) => found.ids.map((id) => point + id)));
        checkValues(fields[0].column.view().subarray(point, point + points), arrays[0]);
        [point, cell] = [point + points, cell + cells];
      }
    };
    await withFile(file, {}, check, { time });
  }
}

const FROG = 'metaimage/frogtissue.mhd';

/** This header understates the compressed size. The reference stops there and leaves zeros, and we read to the end. */
function frogValuesInReference(values) {
  const packed = readFileSync(corpus.file('metaimage/frogtissue.zraw'));
  expect(inflateSync(packed).equals(new Uint8Array(values))).toBe(true);
  return inflateSync(packed.subarray(0, 260020), { finishFlush: constants.Z_SYNC_FLUSH }).length;
}

async function checkMedical(file, entry) {
  const [array] = entry.arrays;
  await withFile(file, {}, async ({ grid, fields, times }) => {
    expect(times?.length).toBe(entry.frames);
    expect(fields.map(({ column, components }) => [column.type, components])).toEqual([
      [array.dtype, array.components],
    ]);
    // The reference drops the tilt of the gantry, so there only the first slice is where it says.
    const tilted = Number(entry.notes.GantryDetectorTilt);
    if (!tilted) await checkGeometry(grid, entry, 1e-6);
    const [positionOf, [nx, ny]] = [await positionsOf(grid), entry.dimensions];
    const stepAlong = (axis) =>
      [0, 1, 2].map((row) => entry.origin[row] + entry.direction[3 * row + axis] * entry.spacing[axis]);
    expect(grid.dimensions).toEqual(entry.dimensions);
    expectNear([1, nx].map(positionOf), [0, 1].map(stepAlong), 'the first slice', 1e-6);
    for (const [slice, position] of entry.slicePositions?.entries() ?? [])
      expectNear(positionOf(slice * nx * ny), position, 'a slice');
  });
  const values = await valuesOverTime(file, {}, ({ fields }) => fields);
  if (entry.path === FROG) values.fill(0, frogValuesInReference(values));
  checkValues(values, array, array.dtype === 'float32' ? 1e-6 : 1e-9);
}

async function checkPlainArray(file, { arrays: [array] }) {
  const { dimensions, fields } = await inspect(file);
  const letters = array.axes ?? 'ZYX'.padStart(array.shape.length, '-');
  const lengthOf = (letter) => array.shape[letters.indexOf(letter)] ?? 1;
  expect(dimensions).toEqual(['X', 'Y', 'Z'].map(lengthOf));
  expect(fields).toMatchObject(Array(lengthOf('C')).fill({ type: array.dtype, components: lengthOf('S') }));
  checkValues(await valuesOverTime(file, {}, (data) => data.fields), array);
}

/** Every variable can be asked for by name, and the coordinates also make the grid. */
async function checkNamedArrays(file, entry) {
  for (const array of entry.arrays) {
    const { name, shape, dimensionNames, dtype } = array;
    const options = shape.length > 0 ? { fields: name } : { time: 0 };
    const choose = ({ fields }) => fields.filter((field) => field.name === name);
    const field = (await inspect(file, options)).fields.find((found) => found.name === name);
    expect([field.type, field.units], name).toEqual([dtype, array.attributes?.units ?? field.units]);
    const isBounds = /bnds|bounds/.test(name);
    const values = await valuesOverTime(
      file,
      isBounds ? { ...options, axes: 'zyx'.slice(-shape.length) } : options,
      choose,
    );
    checkValues(values, array, dtype === 'float32' ? 1e-6 : 1e-9);
    if (isBounds || shape.length < 2) continue;

    await withFile(file, options, async ({ grid, times, time }) => {
      const group = name.replace(/[^/]*$/, '');
      const coordinates = (dimension) => entry.arrays.find((other) => other.name === group + dimension);
      const inSpace = dimensionNames.filter((dimension) => dimension !== 'time').reverse();
      expect(grid.dimensions).toEqual([0, 1, 2].map((axis) => shape[dimensionNames.indexOf(inSpace[axis])] ?? 1));
      if (coordinates('time')) checkValues(times ?? [time], coordinates('time'));
      for (const [axis, dimension] of inSpace.entries()) {
        if (coordinates(dimension)) checkValues(grid.axes[axis], coordinates(dimension));
        else if (array.attributes.coordinates) {
          checkValues(
            grid.points.exact.view().filter((_, at) => at % 3 === axis),
            coordinates(['lon', 'lat'][axis]),
          );
        }
      }
    });
  }
}

const checkMesh = (file, entry) => withFile(file, {}, (data) => checkDataset(data, entry));

const checks = {
  'vtk-legacy': checkVtk,
  'vtk-xml': checkVtk,
  'vtk-multi': checkVtk,
  vtkhdf: checkVtkHdf,
  nrrd: checkMedical,
  metaimage: checkMedical,
  nifti: checkMedical,
  dicom: checkMedical,
  tiff: checkPlainArray,
  npy: checkPlainArray,
  netcdf: checkNamedArrays,
  zarr: (file, entry) => (entry.arrays.length > 1 ? checkNamedArrays : checkPlainArray)(file, entry),
  plot3d: (file, entry) => withFile(file, {}, (data) => checkBlocks(data, entry.blocks, { derived: true })),
  stl: checkMesh,
  ply: checkMesh,
};

const outlineOf = ({ grid, fields, texts = [], times }) => ({
  kind: grid.kind,
  pointCount: pointCountOf(grid),
  cellCount: cellCountOf(grid),
  fields: [...fields, ...texts].map(({ name, association, components, column }) => ({
    name,
    association,
    components,
    type: column?.type ?? 'string',
  })),
  ...(times && { times }),
});

describe.skipIf(!corpus.present)('the corpus', () => {
  test.for(corpus.entries.map((entry) => [entry.path, entry]))('%s', async ([name, entry]) => {
    const file = corpus.file(name);
    await checks[entry.format](file, entry);
    expect(await inspect(file)).toMatchObject(await withFile(file, {}, outlineOf));
  });
});
