import path from 'node:path';
import { image } from 'isoflux';
import { afterAll, expect, test } from 'vitest';
import { Scope } from '../../filters/device/scope.ts';
import { seededRandom, temporaryFolder } from '../support/index.ts';
import { kinds, randomData } from './random-data.ts';
import { load, ramp, reference, saveData, snapshot } from './support.ts';

const scope = new Scope();
afterAll(() => scope.release());

/** What VTK's own reader and writer of this format keep. */
function keptByVtk({ point, cell, dataset: _d, ...grid }) {
  const plain = (fields) =>
    Object.fromEntries(
      Object.entries(fields).map(([name, { units: _u, componentNames: _c, ...field }]) => [name, field]),
    );
  return { ...grid, point: plain(point), cell: plain(cell) };
}

function randomCases(seed) {
  const random = seededRandom(seed);
  return [...kinds, ...kinds, ...kinds].map((kind) => {
    const data = randomData(scope, random, kind, { solid: true });
    const grid = data.grid.start ? { ...data.grid, start: [0, 0, 0] } : data.grid;
    return { ...data, grid, texts: data.texts.filter(({ association }) => association === 'dataset') };
  });
}

test('VTK reads the VTKHDF that we write, and so do we', async () => {
  const folder = temporaryFolder();
  const cases = randomCases(3);
  for (const [at, data] of cases.entries())
    await saveData(path.join(folder, `${at}.vtkhdf`), data, { compress: at % 2 === 0 });
  const seen = await reference(
    'vtk_reference',
    folder,
    `output = [describe(read(f'{at}.vtkhdf')) for at in range(input)]`,
    cases.length,
  );
  for (const [at, data] of cases.entries()) {
    const expected = await snapshot(data);
    expect(await load(path.join(folder, `${at}.vtkhdf`)), `${at}`).toEqual(expected);
    expect(keptByVtk(seen[at]), `${at}`).toEqual(keptByVtk(expected));
    expect(seen[at].dataset, `${at}`).toEqual(expected.dataset);
  }
});

test('VTK reads the values of flat images', async () => {
  const folder = temporaryFolder();
  const shapes = [
    [4, 3, 1],
    [4, 1, 3],
    [1, 4, 3],
    [7, 1, 1],
    [1, 1, 7],
  ];
  const expected = [];
  for (const [at, dimensions] of shapes.entries()) {
    const values = ramp(dimensions.includes(7) ? 14 : 24);
    await image({ dimensions, pointData: { values, components: 2 }, cellData: ramp(6) }).save(
      path.join(folder, `${at}.vtkhdf`),
    );
    expected.push({ point: { values: { components: 2, values } }, cell: { values: { values: ramp(6) } } });
  }
  const script = `output = [describe(read(f'{at}.vtkhdf')) for at in range(input)]`;
  expect(await reference('vtk_reference', folder, script, shapes.length)).toMatchObject(expected);
  expect(await Promise.all(shapes.map((_, at) => load(path.join(folder, `${at}.vtkhdf`))))).toMatchObject(expected);
});

test('we read the VTKHDF that VTK writes', async () => {
  const folder = temporaryFolder();
  const cases = await Promise.all(randomCases(4).map(snapshot));
  await reference(
    'vtk_reference',
    folder,
    `
    from vtkmodules.vtkIOHDF import vtkHDFWriter
    for at, case in enumerate(input): write(build({**case, 'dataset': {}}), f'{at}.vtkhdf', {}, vtkHDFWriter())
    `,
    cases,
  );
  for (const [at, expected] of cases.entries()) {
    expect(keptByVtk(await load(path.join(folder, `${at}.vtkhdf`))), `${at}`).toEqual(keptByVtk(expected));
  }
});
