import path from 'node:path';
import { attachWorkletSources, declaresWorklets } from '../../filters/worklet/transform.ts';
import { root } from '../setup/paths.mjs';

/** For the build and the tests: attaches sources in files that declare worklets, and in every test. */
export function workletPlugin() {
  return {
    name: 'isoflux-worklets',
    enforce: 'pre',
    transform: {
      filter: { id: /\.ts$/ },
      handler(code, id) {
        const file = path.relative(root, id).replaceAll(path.sep, '/');
        return file.startsWith('test/') || declaresWorklets(code) ? attachWorkletSources(code, file) : undefined;
      },
    },
  };
}
