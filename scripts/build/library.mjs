// Compiles filters/ and kernel/ into dist/. Files that load together share a module, because start-up pays for each.
import { readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { rolldown } from 'rolldown';
import manifest from '../../package.json' with { type: 'json' };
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

const RELATIVE_URL = /(?<=new URL\(\s*['"])\.[^'"]*(?=['"],\s*import\.meta\.url)/g;
const FROM_ROOT = 'isoflux-root:';
const fromRoot = (file) => path.relative(root, file).replaceAll(path.sep, '/');

/** Keeps `new URL('./file.ts', import.meta.url)` pointing at the same place, wherever its code ends up. */
const movedUrls = {
  name: 'isoflux-moved-urls',
  transform: {
    filter: { code: 'import.meta.url' },
    handler: (code, id) =>
      code.replaceAll(RELATIVE_URL, (url) => FROM_ROOT + path.posix.join(fromRoot(path.dirname(id)), url)),
  },
  renderChunk: (code, { fileName }) =>
    code.replaceAll(new RegExp(`${FROM_ROOT}([^'"]*)`, 'g'), (_, target) => {
      const url = path.posix.relative(`/${path.posix.dirname(fileName)}`, `/${target}`) || '.';
      return `./${url}${target.endsWith('/') ? '/' : ''}`;
    }),
};

/** The files that something names by their path: the package, a thread's URL or the browser map. */
function entryFiles() {
  const sources = filesMatching(['{filters,kernel}/**/*.ts']).filter(
    (file) => !/\.d\.ts$|^kernel\/browser\//.test(file),
  );
  const byUrl = sources.flatMap((file) =>
    (readFileSync(path.join(root, file), 'utf8').match(RELATIVE_URL) ?? []).map((url) =>
      path.posix.join(path.posix.dirname(file), url),
    ),
  );
  const exported = Object.values(manifest.exports).map((targets) => targets['isoflux-source']?.slice(2));
  // The command is started by path, and the hooks for cells know their own module by its URL.
  const named = [...byUrl, ...exported, 'kernel/cli/main.ts', 'kernel/node/modules.ts'];
  return sources.filter((file) => needsNode(file) || named.includes(file));
}

export async function buildLibrary() {
  await using bundle = await rolldown({
    cwd: root,
    input: Object.fromEntries(entryFiles().map((file) => [file.slice(0, -3), file])),
    platform: 'neutral',
    external: (specifier) =>
      !specifier.startsWith('.') && !path.isAbsolute(specifier) && !/^(filters|kernel)\//.test(specifier),
    treeshake: false,
    transform: { target: 'node26' },
    plugins: [workletPlugin(), movedUrls, compiledUrls],
    checks: { pluginTimings: false },
    // The directive 'use worklets' has done its work by then.
    onLog: (level, log, print) => log.code === 'MODULE_LEVEL_DIRECTIVE' || print(level, log),
  });
  const { output } = await bundle.write({
    dir: dist,
    minify: false,
    chunkFileNames: ({ moduleIds }) =>
      `${moduleIds.some((id) => fromRoot(id).startsWith('kernel/')) ? 'kernel' : 'filters'}/parts/[name]-[hash].js`,
  });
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
  const scope = { type: 'module', browser: Object.fromEntries(omitted.map((name) => [name, false])) };
  writeFileSync(path.join(dist, 'filters/package.json'), `${JSON.stringify(scope, null, 2)}\n`);
}
