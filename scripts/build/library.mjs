// Compiles filters/ and kernel/ into dist/, a module for each file, so that relative URLs and lazy imports hold.
import { writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { rolldown } from 'rolldown';
import { needsNode } from '../lint/layers.mjs';
import { commandScript } from '../setup/dependencies.mjs';
import { root } from '../setup/paths.mjs';
import { runStep } from '../setup/process.mjs';
import { filesMatching } from './stamps.mjs';
import { workletPlugin } from './worklet-plugin.mjs';

const dist = path.join(root, 'dist');

/** Threads start from `new URL('./thread.ts', import.meta.url)`, which must name the compiled file. */
export const compiledUrls = {
  name: 'isoflux-compiled-urls',
  renderChunk: (code) => code.replaceAll(/(new URL\(\s*['"][^'"]+)\.ts(?=['"],\s*import\.meta\.url)/g, '$1.js'),
};

export async function buildLibrary() {
  await using bundle = await rolldown({
    cwd: root,
    input: filesMatching(['{filters,kernel}/**/*.ts']).filter((file) => !/\.d\.ts$|^kernel\/browser\//.test(file)),
    platform: 'neutral',
    external: (specifier) =>
      !specifier.startsWith('.') && !path.isAbsolute(specifier) && !/^(filters|kernel)\//.test(specifier),
    treeshake: false,
    transform: { target: 'node24' },
    plugins: [workletPlugin(), compiledUrls],
    checks: { pluginTimings: false },
    // The directive 'use worklets' has done its work by then.
    onLog: (level, log, print) => log.code === 'MODULE_LEVEL_DIRECTIVE' || print(level, log),
  });
  const { output } = await bundle.write({ dir: dist, preserveModules: true, preserveModulesRoot: root, minify: false });
  writeBrowserMap(output.filter((chunk) => chunk.fileName.startsWith('filters/')));
  await runStep(process.execPath, [commandScript('typescript', 'tsc'), '--project', 'tsconfig.build.json']);
}

/** Tells browser bundlers to leave out whatever filters/ loads only under Node. */
function writeBrowserMap(chunks) {
  const files = chunks.filter((chunk) => needsNode(chunk.facadeModuleId ?? '')).map((chunk) => chunk.fileName);
  const builtins = chunks
    .flatMap((chunk) => [...chunk.code.matchAll(/import\(['"]([^'"]+)/g)].map(([, name]) => name))
    .filter(isBuiltin);
  const omitted = [...files.map((file) => file.replace('filters/', './')), ...builtins, 'webgpu'];
  const manifest = { type: 'module', browser: Object.fromEntries(omitted.map((name) => [name, false])) };
  writeFileSync(path.join(dist, 'filters/package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
}
