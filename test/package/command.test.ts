import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { root, windows } from '../../scripts/setup/paths.mjs';
import { execute, pythonProgram, temporaryFolder } from '../support/index.ts';
import { freePorts } from '../support/jupyter.ts';
import { installBuild } from '../support/lab.ts';

const folder = temporaryFolder();
const isoflux = (args, env) =>
  execute(process.execPath, [path.join(root, 'scripts/isoflux.mjs'), ...args], { cwd: folder, env });
beforeAll(() => installBuild(folder));

function expectInstalledIn(data) {
  const { argv } = JSON.parse(readFileSync(path.join(data, 'kernels/isoflux/kernel.json'), 'utf8'));
  expect(argv.filter((arg) => path.isAbsolute(arg) && existsSync(arg))).toHaveLength(2);
  expect(existsSync(path.join(data, 'labextensions/isoflux/package.json'))).toBe(true);
}

test('install --prefix', () => expectInstalledIn(path.join(folder, 'share/jupyter')));

test.skipIf(windows).each([[[]], [['--user']]])('install %j goes where Jupyter looks', async (args) => {
  const env = { HOME: temporaryFolder(), JUPYTER_DATA_DIR: '', XDG_DATA_HOME: '' };
  await isoflux(['install', ...args], env);
  expectInstalledIn((await execute(pythonProgram(), ['-m', 'jupyter', '--data-dir'], { env })).stdout.trim());
});

test.skipIf(windows)('install --sys-prefix goes into the active Python environment', async () => {
  const environment = temporaryFolder();
  await execute(pythonProgram(), ['-m', 'venv', '--without-pip', environment]);
  await isoflux(['install', '--sys-prefix'], { PATH: path.join(environment, 'bin') });
  expectInstalledIn(path.join(environment, 'share/jupyter'));
});

test('run passes arguments, and keeps the exit code and the line of an error', async () => {
  writeFileSync(
    path.join(folder, 'a.ts'),
    'const n: number = 1;\nconsole.log(process.argv.slice(2));\nthrow new Error("no");',
  );
  expect(await isoflux(['run', 'a.ts', '--help', 'b']).catch((failure) => failure)).toMatchObject({
    code: 1,
    stdout: "[ '--help', 'b' ]\n",
    stderr: expect.stringContaining('a.ts:3'),
  });
});

test('--version', async () => expect((await isoflux(['--version'])).stdout).toBe(`${manifest.version}\n`));

test.each([
  [['draw'], /no command 'draw'[^]*Usage/],
  [['run'], /Name a script/],
  [['run', 'absent.ts'], /no script at .*absent\.ts/],
  [['kernel'], /Name the connection file/],
  [['kernel', 'absent.json'], /absent\.json/],
  [['install', '--user', '--prefix', 'a'], /Choose one/],
  [['install', '--global'], /Unknown option '--global'/],
])('%j is refused', async (args, message) => {
  expect(await isoflux(args).catch((failure) => failure)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(message),
  });
});

test.skipIf(windows)('npm start serves the first notebook with the kernel and the extension', async () => {
  const [port] = await freePorts(1);
  const args = ['--no-browser', `--port=${port}`, '--port-retries=0', '--LabApp.extension_manager=readonly'];
  const env = { ...process.env, JUPYTER_TOKEN: 'token' };
  const server = spawn(process.execPath, [path.join(root, 'scripts/start.mjs'), ...args], { env, stdio: 'ignore' });
  const exited = once(server, 'exit');
  onTestFinished(() => (server.kill(), exited));
  const get = (page) => fetch(`http://127.0.0.1:${port}/${page}`, { headers: { Authorization: 'token token' } });
  await expect.poll(() => get('api/status'), { timeout: 100_000 }).toMatchObject({ ok: true });

  const home = await get('');
  expect(home.url).toContain('/lab/tree/01-first-contour.ipynb');
  expect(await home.text()).toMatch(/"federated_extensions": .*"name": "isoflux"/);
  expect((await (await get('api/kernelspecs')).json()).kernelspecs).toHaveProperty('isoflux');
  expect((await get('api/contents/01-first-contour.ipynb')).ok).toBe(true);
});
