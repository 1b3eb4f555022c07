// Installs the package as a user would, outside the checkout. npm takes the dependencies from its cache or registry.
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { commandScript, npmScript } from '../../scripts/setup/dependencies.mjs';
import { root } from '../../scripts/setup/paths.mjs';
import { corpus, execute, python, pythonProgram, temporaryFolder } from '../support/index.ts';
import { startKernel } from '../support/kernel.ts';
import { drag, jupyterHome, pictureOf, startLab } from '../support/lab.ts';

const npm = (args, cwd) =>
  execute(process.execPath, [npmScript(process.execPath), ...args], {
    cwd,
    env: { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_update_notifier: 'false' },
  });

async function tarball(folder) {
  const { stdout } = await npm(['pack', '--pack-destination', folder], root);
  return path.join(folder, stdout.trim().split('\n').at(-1));
}

/** A repository that holds the working tree. */
async function gitUrl(folder) {
  const { stdout } = await execute('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: root,
  });
  for (const file of stdout.split('\0').filter((name) => name && existsSync(path.join(root, name)))) {
    cpSync(path.join(root, file), path.join(folder, file));
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Test']])
    await execute('git', args, { cwd: folder });
  return `git+${pathToFileURL(folder).href}`;
}

const script = `
  import { fromFunction } from 'isoflux';
  const gain: number = 3;
  function square(x: number) { return x * x; }
  const line = await fromFunction((x) => gain * square(x), { size: 3, bounds: [0, 2, 0, 2, 0, 2] });
  console.log(...(await line.values(line.fields[0].name)).slice(0, 3));`;

describe.each([
  ['a tarball', tarball],
  ['a git URL', gitUrl],
])('from %s', (_name, pack) => {
  const [source, folder] = [temporaryFolder(), temporaryFolder()];
  const project = path.join(folder, 'my project');
  const npx = (...args) => npm(['exec', '--no', '--', 'isoflux', ...args], project);

  beforeAll(async () => {
    mkdirSync(project);
    writeFileSync(path.join(project, 'package.json'), '{ "type": "module" }');
    writeFileSync(path.join(project, 'script.ts'), script);
    await npm(['install', await pack(source)], project);
    await npx('install', '--prefix', folder);
  });

  test("a script's worklet uses a helper and a constant", async () => {
    expect((await npx('run', 'script.ts')).stdout).toBe('0 3 12\n');
    const { stdout } = await execute(process.execPath, ['--import=isoflux/register', 'script.ts'], { cwd: project });
    expect(stdout).toBe('0 3 12\n');
  });

  test('the first notebook runs', async () => {
    cpSync(
      path.join(project, 'node_modules/isoflux/notebooks/01-first-contour.ipynb'),
      path.join(project, 'first.ipynb'),
    );
    const args = ['-m', 'nbconvert', '--execute', '--inplace', 'first.ipynb'];
    await execute(pythonProgram(), args, { cwd: project, env: jupyterHome(folder) });
    expect(readFileSync(path.join(project, 'first.ipynb'), 'utf8')).toContain('application/vnd.isoflux.view+json');
    expect(existsSync(path.join(project, 'tangle.vtp'))).toBe(true);
  });

  if (pack !== tarball) return;

  test('its types check a script, and serve the kernel', async () => {
    writeFileSync(path.join(project, 'wrong.ts'), `import { tangle } from 'isoflux';\ntangle().contour('high');`);
    const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', 'script.ts', 'wrong.ts'];
    const { stdout } = await execute(process.execPath, [commandScript('typescript', 'tsc'), ...options], {
      cwd: project,
    }).catch((failure) => failure);
    expect(stdout.match(/^\w+\.ts\(\d+/gm)).toEqual(['wrong.ts(2']);

    const { argv } = JSON.parse(readFileSync(path.join(folder, 'share/jupyter/kernels/isoflux/kernel.json'), 'utf8'));
    const kernel = await startKernel(project, argv);
    onTestFinished(() => kernel.close());
    expect((await kernel.run(script)).printed).toBe('0 3 12\n');
    const { data } = await kernel.request('inspect', { code: 'view(line).beside', cursor_pos: 17 });
    expect(data['text/plain']).toContain('share one camera');
  });

  test.skipIf(!corpus.present)(
    'JupyterLab opens ironProt.vtk, drags the isovalue and saves what VTK expects',
    async () => {
      const { contour } = corpus.entry('vtk-legacy/ironProt.vtk');
      const lab = await startLab(folder);
      onTestFinished(() => lab.close());
      const notebook = await lab.open('iron.ipynb', [
        `const iron = await read(${JSON.stringify(corpus.file('vtk-legacy/ironProt.vtk'))});
       const surface = iron.contour(slider(0, 255, { value: 200, step: 0.5 }));
       view(surface)`,
        `await surface.save('iron.vtp')`,
      ]);
      await notebook.run(0);
      const view = await notebook.view(0);
      const before = await pictureOf(view);
      await drag(view.getByRole('slider'), [0.78, 0.5], [0.37, 0.5]);
      // The keyboard takes the thumb the last few steps.
      for (let value; (value = Number(await view.getByRole('slider').inputValue())) !== contour.value;) {
        await notebook.page.keyboard.press(value < contour.value ? 'ArrowRight' : 'ArrowLeft');
      }
      await view.getByText(`${contour.triangles.toLocaleString('en-US')} triangles`).waitFor();
      expect((await pictureOf(view)).ink).toBeGreaterThan(before.ink);
      await notebook.run(1);
      await notebook.close();

      const counts = `
      from vtkmodules.vtkIOXML import vtkXMLPolyDataReader
      reader = vtkXMLPolyDataReader(file_name=input)
      reader.Update()
      output = [reader.output.number_of_points, reader.output.number_of_polys]`;
      expect(await python(counts, path.join(lab.files, 'iron.vtp'))).toEqual([contour.points, contour.triangles]);
    },
  );
});
