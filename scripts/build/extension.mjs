// Builds prebuilt extensions: our code becomes a few modules, which Jupyter's builder packages with their libraries.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'rolldown';
import manifest from '../../package.json' with { type: 'json' };
import { root } from '../setup/paths.mjs';

const { resolve } = createRequire(import.meta.url);
const isProvidedByPage = (name) => /^@(jupyterlab|jupyterlite|lumino)\//.test(name);

/** Writes dist/labextension, and dist/standalone, which `view.save` puts into a page. */
export async function buildViews() {
  const style = [resolve('uplot/dist/uPlot.min.css'), path.join(root, 'extension/style.css')]
    .map((file) => readFileSync(file, 'utf8'))
    .join('\n');
  await build({
    input: path.join(root, 'extension/standalone.ts'),
    platform: 'browser',
    checks: { pluginTimings: false },
    output: { file: path.join(root, 'dist/standalone/view.js'), format: 'iife', minify: true },
  });
  writeFileSync(path.join(root, 'dist/standalone/view.css'), style);
  await buildExtension(manifest.name, 'extension/index.ts', path.join(root, 'dist/labextension'), style);
}

export async function buildExtension(name, entry, output, style = '') {
  // Inside node_modules, where the builder finds the libraries and its own loaders.
  const cache = path.join(root, 'node_modules/.cache');
  mkdirSync(cache, { recursive: true });
  const stage = mkdtempSync(path.join(cache, 'isoflux-extension-'));
  const write = (file, value) => writeFileSync(path.join(stage, file), JSON.stringify(value, null, 2));
  try {
    await build({
      input: path.join(root, entry),
      // Libraries are left to the builder, which lists their licences.
      external: (specifier) => !specifier.startsWith('.') && !path.isAbsolute(specifier),
      output: { dir: stage },
    });
    writeFileSync(path.join(stage, 'style.css'), style);

    const { version, description, license } = manifest;
    const jupyterlab = { extension: true, outputDir: 'labextension' };
    write('package.json', { name, version, description, license, main: 'index.js', style: 'style.css', jupyterlab });
    const provided = Object.keys(manifest.devDependencies).filter(isProvidedByPage);
    write('core.json', {
      dependencies: Object.fromEntries(provided.map((dependency) => [dependency, '*'])),
      jupyterlab: { singletonPackages: provided },
    });

    const builder = resolve('@jupyter/builder/lib/build-labextension.js');
    execFileSync(process.execPath, [builder, '--core-package-file', 'core.json', '.'], {
      cwd: stage,
      stdio: 'pipe',
      encoding: 'utf8',
    });
    cpSync(path.join(stage, 'labextension'), output, { recursive: true });
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
