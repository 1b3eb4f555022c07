// The kernel under Jupyter's own tools.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { execute, pythonProgram, temporaryFolder } from '../support/index.ts';
import { installBuild, jupyterHome, writeNotebook } from '../support/lab.ts';

const folder = temporaryFolder();
const python = (...args) => execute(pythonProgram(), args, { cwd: folder, env: jupyterHome(folder) });
beforeAll(() => installBuild(folder));

test('it passes jupyter_kernel_test', async () => {
  const { stderr } = await python(path.join(import.meta.dirname, 'conformance.py'), '-v');
  expect(stderr).toMatch(/\nOK/);
  expect(stderr.match(/\.\.\. ok/g).length).toBeGreaterThanOrEqual(11);
});

test('papermill passes parameters, and the view is stored with its geometry', async () => {
  writeNotebook(path.join(folder, 'in.ipynb'), [
    { source: 'const level = 9, name = "none"', metadata: { tags: ['parameters'] } },
    'view(tangle({ size: 16 }).contour(level)); [level, name]',
  ]);
  await python(
    '-m',
    'papermill',
    '-l',
    '.net-csharp',
    '-p',
    'level',
    '0.5',
    '-p',
    'name',
    'a "b"',
    'in.ipynb',
    'out.ipynb',
  );
  const [view, value] = JSON.parse(readFileSync(path.join(folder, 'out.ipynb'), 'utf8')).cells.at(-1).outputs;
  expect(value.data['text/plain']).toEqual([`[ 0.5, 'a "b"' ]`]);
  expect(view.data['application/vnd.isoflux.view+json'].scene.json).toMatch(/"caption":"[\d,]+ triangles"/);
});

test('nbconvert fails with a view that fails', async () => {
  writeNotebook(path.join(folder, 'bad.ipynb'), ['view(tangle({ size: 4 }), { colorBy: "absent" })']);
  await expect(python('-m', 'nbconvert', '--execute', '--to=notebook', 'bad.ipynb')).rejects.toThrow(/absent/);
});
