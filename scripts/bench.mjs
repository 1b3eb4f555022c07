// npm run bench [-- arguments for bench/main.ts]
// npm run bench -- view
import { ensureChromium } from './setup/chromium.mjs';
import { conda } from './setup/conda.mjs';
import { testVariables, toolVariables } from './setup/environment.mjs';
import { setUp } from './setup/index.mjs';
import { findProgram } from './setup/paths.mjs';
import { SetupError, main, run } from './setup/process.mjs';
import { forBenchmarks, forProduct } from './setup/requirements.mjs';
import { venv } from './setup/venv.mjs';

await main(async (args) => {
  if (args[0] === 'view') {
    const node = await setUp(forProduct);
    await ensureChromium(node);
    return run(node, ['bench/view.ts'], { env: testVariables() });
  }

  const compiler = process.env.CXX || findProgram(['g++', 'c++', 'clang++']);
  if (!compiler) {
    throw new SetupError(
      'the Viskores benchmark needs a C++ compiler. Install g++ (on macOS: xcode-select --install), or name one in CXX.',
    );
  }
  if (venv.exists() || !(conda.exists() || conda.available())) {
    throw new SetupError(
      'Viskores comes from conda-forge. Install micromamba, mamba or conda, delete .tools/env if it exists, and try again.',
    );
  }

  const node = await setUp(forBenchmarks);
  const hooks = ['--conditions=isoflux-source', '--import=./filters/worklet/register.ts'];
  await run(node, [...hooks, 'bench/main.ts', ...args], { env: { ...toolVariables(), CXX: compiler } });
});
