import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from './setup/paths.mjs';

const transformFile = path.join(root, 'filters/worklet/transform.ts');

/** For the build and the tests: attaches sources in files that declare worklets, and in every test. */
export function workletPlugin() {
  return {
    name: 'isoflux-worklets',
    enforce: 'pre',
    transform: {
      filter: { id: { include: /\.ts$/, exclude: /node_modules/ } },
      async handler(code, id) {
        if (!existsSync(transformFile)) return undefined;
        const { attachWorkletSources, declaresWorklets } = await import(pathToFileURL(transformFile).href);
        const file = path.relative(root, id).replaceAll(path.sep, '/');
        return file.startsWith('test/') || declaresWorklets(code) ? attachWorkletSources(code, file) : undefined;
      },
    },
  };
}
