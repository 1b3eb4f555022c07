import path from 'node:path';
import { attachWorkletSources, declaresWorklets } from '../../filters/worklet/transform.ts';
import { root } from '../setup/paths.mjs';

/** Not those that send functions to a page as text, where the transform's helper is missing. */
const TESTS = /^test\/(?!extension\/|support\/lab\.ts)/;

/** For the build and the tests: attaches sources in files that declare worklets, and in tests. */
export function workletPlugin() {
  return {
    name: 'isoflux-worklets',
    enforce: 'pre',
    transform: {
      filter: { id: /\.ts$/ },
      handler(code, id) {
        const file = path.relative(root, id).replaceAll(path.sep, '/');
        return TESTS.test(file) || declaresWorklets(code) ? attachWorkletSources(code, file) : undefined;
      },
    },
  };
}
