// npm test                       every check, then every test
// npm test -- [vitest arguments] only those tests
import { ensureChromium } from './setup/chromium.mjs';
import { commandScript } from './setup/dependencies.mjs';
import { setUp } from './setup/index.mjs';
import { SetupError, announce, main, run } from './setup/process.mjs';
import { forTests } from './setup/requirements.mjs';

const source = ['filters', 'kernel', 'extension', 'bench'];

/** Each is a package, its command, and the arguments. */
const checks = {
  format: ['oxfmt', 'oxfmt', '--check'],
  'lint of the source': ['oxlint', 'oxlint', '--type-aware', ...source],
  'lint of the tests and scripts': ['oxlint', 'oxlint', ...source.map((folder) => `--ignore-pattern=/${folder}/`)],
  'types of the library and kernel': ['typescript', 'tsc', '--project', 'tsconfig.json'],
  'types of the extension': ['typescript', 'tsc', '--project', 'extension/tsconfig.json'],
};

await main(async (args) => {
  const node = await setUp(forTests);
  await ensureChromium(node);

  const steps = { ...(args.length === 0 && checks), tests: ['vitest', 'vitest', 'run', ...args] };
  const failed = [];
  for (const [name, [packageName, command, ...options]] of Object.entries(steps)) {
    announce(`checking ${name}`);
    await run(node, [commandScript(packageName, command), ...options]).catch((error) => {
      // One run shows every fault, unless a signal ended the step.
      if (!(error.exitCode < 128)) throw error;
      failed.push(name);
    });
  }
  if (failed.length > 0) throw new SetupError(`failed: ${failed.join('; ')}`);
});
