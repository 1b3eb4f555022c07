import path from 'node:path';
import { defineConfig } from 'vitest/config';
import manifest from './package.json' with { type: 'json' };
import { testVariables } from './scripts/setup/environment.mjs';
import { root } from './scripts/setup/paths.mjs';
import { workletPlugin } from './scripts/build/worklet-plugin.mjs';

// The package's own names lead to its source, so the tests need no build.
const alias = Object.entries(manifest.exports)
  .filter(([, targets]) => targets['isoflux-source'])
  .map(([subpath, targets]) => ({
    find: new RegExp(`^${path.posix.join(manifest.name, subpath)}$`),
    replacement: path.join(root, targets['isoflux-source']),
  }));

export default defineConfig({
  plugins: [workletPlugin()],
  resolve: { alias },
  test: {
    include: ['test/**/*.test.ts'],
    // Tests start threads and load Dawn, so each file gets a process.
    pool: 'forks',
    // Many tests mostly wait for another program, so no core is held back.
    maxWorkers: '100%',
    execArgv: ['--conditions=isoflux-source'],
    env: testVariables(),
    // Limits for hangs, with room for a software GPU on a busy machine.
    testTimeout: 240_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
