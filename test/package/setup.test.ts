// The choice of installer, on a copy of the scripts, with stand-ins for the programs that would download.
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { root, windows } from '../../scripts/setup/paths.mjs';
import { execute, temporaryFolder } from '../support/index.ts';

/** Logs its arguments, and leaves a record of each package as conda does. */
const fakeConda = `
  const prefix = args[args.indexOf('--prefix') + 1];
  fs.mkdirSync(prefix + '/conda-meta', { recursive: true });
  for (const spec of args.slice(args.indexOf('conda-forge') + 1)) {
    const [name, version = '1'] = spec.split('=');
    fs.writeFileSync(prefix + '/conda-meta/' + name + '-' + version + '.0-build.json', '{}');
  }`;

const fakePython = `
  if (args[1] === 'venv') {
    fs.mkdirSync(args.at(-1) + '/bin', { recursive: true });
    fs.writeFileSync(args.at(-1) + '/pyvenv.cfg', '');
    fs.copyFileSync(__filename, args.at(-1) + '/bin/python');
  }
  if (args[0] === '-I') console.log('[]');`;

function machine(programs, nodeVersion) {
  const folder = temporaryFolder();
  const [bin, log] = ['bin', 'log'].map((name) => path.join(folder, name));
  cpSync(path.join(root, 'scripts/setup'), path.join(folder, 'scripts/setup'), { recursive: true });
  mkdirSync(bin);
  symlinkSync(process.execPath, path.join(bin, 'node'));
  for (const [name, body] of Object.entries(programs)) {
    const script = `#!${path.join(bin, 'node')}
      const fs = require('node:fs'), args = process.argv.slice(2);
      if (!args.includes('-c')) fs.appendFileSync(${JSON.stringify(log)}, args.join(' ') + '\\n');${body}`;
    writeFileSync(path.join(bin, name), script, { mode: 0o755 });
  }
  return {
    calls: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []),
    ensure(tools) {
      const script = `
        Object.defineProperty(process.versions, 'node', { value: '${nodeVersion}' });
        const { ensureTools } = await import('./scripts/setup/tools.mjs');
        const { main } = await import('./scripts/setup/process.mjs');
        const { ${tools} } = await import('./scripts/setup/requirements.mjs');
        await main(() => ensureTools(${tools}));`;
      const env = { PATH: bin, MAMBA_EXE: '', CONDA_EXE: '' };
      return execute(process.execPath, ['--input-type=module', '--eval', script], { cwd: folder, env });
    },
  };
}

describe.skipIf(windows)('set-up', () => {
  test.each(['micromamba', 'mamba', 'conda'])('%s installs the product, then only what is new', async (name) => {
    const { ensure, calls } = machine({ [name]: fakeConda }, '20.0.0');
    for (const tools of ['forProduct', 'forProduct', 'forTests', 'forTests', 'forProduct']) await ensure(tools);
    expect(calls()).toEqual([
      expect.stringMatching(/^create .* conda-forge nodejs=26 python=3\.12 jupyterlab=4$/),
      expect.stringMatching(/^install .* conda-forge jupyterlite-core=0\.7 vtk-base=9\.7 numpy /),
    ]);
  });

  test('without conda, Node 26 and a virtual environment do', async () => {
    const { ensure, calls } = machine({ python3: fakePython }, '26.0.0');
    await ensure('forProduct');
    expect(calls()).toEqual([
      expect.stringMatching(/^-m venv .*\.tools\/env$/),
      expect.stringMatching(/^-m pip install .* jupyterlab==4\.\*$/),
    ]);
  });

  test.each([
    ['20.0.0', {}, ['Node 26', 'Python 3.10', 'micromamba']],
    ['24.0.0', { python3: fakePython }, ['Node 26', 'micromamba']],
    ['26.0.0', {}, ['Python 3.10', 'micromamba']],
  ])('on Node %s, names just what is missing (%#)', async (nodeVersion, programs, missing) => {
    const { ensure, calls } = machine(programs, nodeVersion);
    const { code, stderr } = await ensure('forProduct').catch((failure) => failure);
    expect(code).toBe(1);
    expect(stderr.match(/(?<=- )(Node 26|Python 3\.10|micromamba)/g)).toEqual(missing);
    expect(calls()).toEqual([]);
  });
});
