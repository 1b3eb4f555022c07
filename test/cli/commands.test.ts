import { readdirSync } from 'node:fs';
import path from 'node:path';
import { read, tangle } from 'isoflux';
import { beforeAll, expect, test } from 'vitest';
import { pythonProgram, temporaryFolder } from '../support/index.ts';
import { isoflux } from './command.ts';

const folder = temporaryFolder();
const run = async (line) => (await isoflux(folder, line.split(' '))).stdout;
const volume = tangle({ size: 20 });
beforeAll(() => volume.save(path.join(folder, 'in.vti')));

test('convert takes the options of both sides, and info describes the result', async () => {
  await run('convert in.vti out.nrrd --stride 2 --compress');
  expect(await run('info out.nrrd')).toMatch(
    /^image 10 × 10 × 10: 1,000 points, 729 cells.*\n {2}origin: -3, -3, -3\n[^]*point, float32/,
  );
  expect(JSON.parse(await run('info out.nrrd --json --region 0,1,0,2,0,3')).dimensions).toEqual([2, 3, 4]);
});

test('apply chains filters as a script does', async () => {
  await run(
    'apply in.vti contour --value 0.5,1 --no-normals clip --normal z --origin=0,0,-0.5 --keep above smooth -o out.vtp --ascii',
  );
  const expected = await volume
    .contour([0.5, 1], { normals: false })
    .clip({ normal: 'z', origin: [0, 0, -0.5], keep: 'above' })
    .smooth();
  const saved = await read(path.join(folder, 'out.vtp'));
  expect(saved.cellCount).toBeGreaterThan(0);
  expect(await saved.points()).toEqual(await expected.points());
  expect(JSON.parse(await run('apply in.vti point-data-to-cell-data threshold -1,2 stats')).max).toBeLessThanOrEqual(2);
  expect(await run('apply out.vtp sample in.vti')).toContain('image 20 × 20 × 20');
});

test('help comes from the registry', async () => {
  expect(await run('apply --help')).toMatch(/--region[^]*--compress[^]*\n {2}largest-region /);
  expect(await run('apply contour --help')).toMatch(/^contour \[VALUE\][^]*--normals/);
});

test.for([
  ['info gone.vti', "Cannot read 'gone.vti'"],
  ['apply in.vti contuor 1', "'contuor' is not a filter"],
  ['apply in.vti contour --value high', "'value' must be"],
  ['apply in.vti contour 1 -o wrong.vti', 'Save it as .vtp'],
  ['convert in.vti', 'Name two files'],
])('%s fails in one line', async ([line, message]) => {
  const error = await run(line).then(String, (failure) => failure.message);
  expect(error.split('\n').filter((text) => text.startsWith('isoflux: '))).toEqual([expect.stringContaining(message)]);
  expect(error).not.toContain('    at ');
  expect(readdirSync(folder).filter((name) => name.includes('wrong'))).toEqual([]);
});

test('doctor names what is missing, with the fix, and passes once that is done', async () => {
  const data = temporaryFolder();
  // Jupyter looks here first.
  const env = { JUPYTER_PATH: path.join(data, 'share/jupyter'), PATH: path.dirname(pythonProgram()) };
  await isoflux(folder, ['install', '--prefix', data]);
  expect((await isoflux(folder, ['doctor'], env)).stdout).toMatch(
    /ok +workers[^]*webgpu[^]*ok +kernel[^]*ok +extension/,
  );
  const failure = await isoflux(folder, ['doctor'], { PATH: data }).catch((error) => error);
  expect(failure.stdout ?? failure.message).toMatch(/fault jupyter.*\n +Install JupyterLab/);
});
