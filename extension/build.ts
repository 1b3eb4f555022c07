// Builds the prebuilt extension into dist/labextension: our code and its libraries become a few modules, which
// Jupyter's builder then packages for the page. Also builds dist/standalone, which `view.save` puts into a page.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'rolldown';
import manifest from '../package.json' with { type: 'json' };

const root = path.dirname(import.meta.dirname);
const isProvidedByPage = (name: string) => /^@(jupyterlab|lumino)\//.test(name);

// Inside node_modules, where the builder finds the libraries and its own loaders.
const cache = path.join(root, 'node_modules', '.cache');
mkdirSync(cache, { recursive: true });
const stage = mkdtempSync(path.join(cache, 'isoflux-extension-'));
const write = (name: string, value: object) => writeFileSync(path.join(stage, name), JSON.stringify(value, null, 2));

const style = [createRequire(import.meta.url).resolve('uplot/dist/uPlot.min.css'), `${import.meta.dirname}/style.css`]
  .map((file) => readFileSync(file, 'utf8'))
  .join('\n');

const standalone = path.join(root, 'dist', 'standalone');
await build({
  input: path.join(import.meta.dirname, 'standalone.ts'),
  platform: 'browser',
  output: { file: path.join(standalone, 'view.js'), format: 'iife', minify: true },
});
writeFileSync(path.join(standalone, 'view.css'), style);

try {
  await build({
    input: path.join(import.meta.dirname, 'index.ts'),
    // Libraries are left to the builder, which lists their licences.
    external: (name) => !name.startsWith('.') && !path.isAbsolute(name),
    output: { dir: stage },
  });
  writeFileSync(path.join(stage, 'style.css'), style);

  const { name, version, description, license } = manifest;
  const jupyterlab = { extension: true, outputDir: 'labextension' };
  write('package.json', { name, version, description, license, main: 'index.js', style: 'style.css', jupyterlab });
  const provided = Object.entries(manifest.devDependencies).filter(([dependency]) => isProvidedByPage(dependency));
  write('core.json', {
    dependencies: Object.fromEntries(provided),
    jupyterlab: { singletonPackages: provided.map(([dependency]) => dependency) },
  });

  const builder = createRequire(import.meta.url).resolve('@jupyter/builder/lib/build-labextension.js');
  execFileSync(process.execPath, [builder, '--core-package-file', 'core.json', '.'], { cwd: stage, encoding: 'utf8' });

  const output = path.join(root, 'dist', 'labextension');
  rmSync(output, { recursive: true, force: true });
  cpSync(path.join(stage, 'labextension'), output, { recursive: true });
} finally {
  rmSync(stage, { recursive: true, force: true });
}
