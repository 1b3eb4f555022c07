import { readFileSync } from 'node:fs';
import path from 'node:path';
import { image, polydata } from 'isoflux';
import { describe, expect, test } from 'vitest';
import { temporaryFolder } from '../support/index.ts';
import { load, ramp, reference, snapshot, withData, writeParts } from './support.ts';

const folder = temporaryFolder();
const csv = (text, options) => load(writeParts(folder, 'table.csv', text), options);

const cloud = () =>
  polydata({
    points: [6e6 + 0.001, 2, 3, 4, 5, 6],
    pointData: {
      'wind, "fast"': { values: Float32Array.of(0.1, NaN, 3, 4, 5, -6), components: 3, units: 'm/s', role: 'vectors' },
      x: BigInt64Array.of(1n, -2n),
      name: ['=1+1', 'two\nlines; é'],
    },
    fieldData: { run: Uint8Array.of(3), note: ['50% \\ é'] },
  });

describe('CSV', () => {
  test.for([
    ['plain', 'x,y,z,t\n1.5,2,3,1234.5\n4,5,6,\n'],
    ['Excel', '\ufeff"X","Y","Z","t"\r\n1.5,2,3,"1,234.50"\r\n4,5,6,#N/A\r\n,,,\r\n'],
    ['European', 'sep=;\nx;y;z;t;;\n1,5;2;3;1.234,5;;\n4;5;6;;;'],
    ['a title and units', 'Survey, 2026\n\nx [m]\ty [m]\tz [m]\tt\nm\tm\tm\t\n1.5\t2\t3\t1234.5\n\n4\t5\t6\tNA\n'],
    ['ParaView', '"t","Points:0","Points:1","Points:2"\r1234.5,1.5,2,3\rnan,4,5,6\r'],
    ['NumPy', '# x y z t\n1.5e+00  2 3 1.2345e3\n# more\n4 5 6 nan\n'],
  ])('%s', async ([, text]) => {
    const { points, point, vertices } = await csv(text);
    expect([points, vertices]).toEqual([
      [1.5, 2, 3, 4, 5, 6],
      [[0], [1]],
    ]);
    expect(point).toEqual({ t: { components: 1, type: 'float64', values: [1234.5, NaN] } });
  });

  test('other coordinates, or no names at all', async () => {
    expect((await csv('site,lat,lon\n007,1,2\n')).points).toEqual([2, 1, 0]);
    expect((await csv('site,lat,lon\n007,1,2\n')).point.site.values).toEqual(['007']);
    expect((await csv('1,2,3,4\n5,6,7,8\n')).point['column 4'].values).toEqual([4, 8]);
    await expect(csv('a,b\n1,2\n')).rejects.toThrow("Set 'coordinates'");
    expect((await csv('a,b\n1,2\n', { coordinates: ['b', 'a'] })).points).toEqual([2, 1, 0]);
  });

  test('doubt and damage are errors that name the place', async () => {
    await expect(csv('x;y\n1,234;2\n')).rejects.toThrow(/'1,234'.*'decimal'/);
    expect((await csv('x;y\n1,234;2\n', { decimal: ',' })).points).toEqual([1.234, 2, 0]);
    await expect(csv('x,y\n1,2\n3,4\n5,six\n')).rejects.toThrow("Row 4: 'six' in the column 'y'");
    await expect(csv('x,y,z\n1,2,3\n4,5')).rejects.toThrow('Row 3 has 2 cells, not 3');
    await expect(csv('x,y,z\n1,2,3\n4,,6')).rejects.toThrow('row 2 has no y');
    await expect(csv('x,y,z\n1,2,3\n4,5,"6')).rejects.toThrow('never closed');
  });

  test('a long file with quoted line breaks', async () => {
    const { points, point } = await csv(`x,y,é\n${ramp(9000, (row) => `${row},0.5,"é\n${row}"\n`).join('')}`);
    expect(points).toEqual(ramp(9000, (row) => [row, 0.5, 0]).flat());
    expect(point.é.values).toEqual(ramp(9000, (row) => `é\n${row}`));
  });

  test('what we write reads back, and holds no formula', async () => {
    const file = path.join(folder, 'cloud.csv');
    await cloud().save(file);
    expect(readFileSync(file, 'utf8')).toContain(",'=1+1\n");
    expect(await load(file)).toMatchObject({
      points: [6e6 + 0.001, 2, 3, 4, 5, 6],
      point: {
        'wind, "fast"': { values: [0.1, NaN, 3, 4, 5, -6] },
        x: { values: [1, -2] },
        name: { values: ['=1+1', 'two\nlines; é'] },
      },
    });
    await expect(image({ dimensions: [2], cellData: { a: [1] } }).save(file)).rejects.toThrow('cellDataToPointData');
  });
});

test('Arrow goes to pyarrow and comes from it', async () => {
  const names = ['ours.arrow', 'ours.feather', 'ours.arrows'];
  for (const name of names) await cloud().save(path.join(folder, name));
  const seen = await reference(
    'simulation_files',
    folder,
    `
    import pyarrow as pa, pyarrow.feather as feather
    count = 10000
    table = pa.table({
        'x': np.arange(count, dtype='f4'), 'y': np.ones(count, 'f4'), 'n': [None, 2] * (count // 2),
        'kind': pa.array(['a', 'b'] * (count // 2)).dictionary_encode(), 'v': [[1.0, 2.0]] * count, 'blob': [b''] * count,
    })
    for compression in [None, 'zstd', 'uncompressed']: feather.write_feather(table, f'{compression}.feather', compression=compression, chunksize=9000)
    output = [feather.read_table('ours.feather').to_pydict(), pa.ipc.open_stream('ours.arrows').read_all().to_pydict()]
    `,
  );
  for (const columns of seen)
    expect(columns).toMatchObject({
      Points: [
        [6e6 + 0.001, 2, 3],
        [4, 5, 6],
      ],
      x: [1, -2],
      name: ['=1+1', 'two\nlines; é'],
    });
  for (const name of names) expect(await load(path.join(folder, name))).toEqual(await withData(cloud(), snapshot));
  for (const name of ['None', 'zstd', 'uncompressed']) {
    const { points, point } = await load(path.join(folder, `${name}.feather`));
    expect(points.slice(-6)).toEqual([9998, 1, 0, 9999, 1, 0]);
    const lastRows = Object.entries(point).map(([field, { values }]) => [field, values.slice(-2)]);
    expect(Object.fromEntries(lastRows)).toEqual({ n: [NaN, 2], kind: ['a', 'b'], v: [1, 2] });
  }
});
