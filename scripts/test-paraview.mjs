// npm run test:paraview   the tests that need ParaView, which gets an environment of its own
import path from 'node:path';
import { findConda } from './setup/conda.mjs';
import { commandScript } from './setup/dependencies.mjs';
import { setUp } from './setup/index.mjs';
import { findProgram, tools } from './setup/paths.mjs';
import { SetupError, announce, main, run, runStep } from './setup/process.mjs';
import { forTests } from './setup/requirements.mjs';

const prefix = path.join(tools, 'paraview');
const findPvpython = () => findProgram(['pvpython'], [path.join(prefix, 'bin'), path.join(prefix, 'Library/bin')]);

async function ensureParaView() {
  if (findPvpython()) return;
  const conda = findConda();
  if (!conda) throw new SetupError('ParaView comes from conda-forge. Install micromamba, mamba or conda.');
  announce('installing ParaView into .tools/paraview; this is a download of about 500 MB');
  const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  await runStep(conda, ['create', ...options, 'paraview']);
}

/** What to put before a command so that it has a display. */
async function ensureDisplay() {
  if (process.platform !== 'linux' || process.env.DISPLAY) return [];
  const apt = process.getuid() === 0 && findProgram(['apt-get']);
  if (apt && !findProgram(['xvfb-run'])) {
    const env = { DEBIAN_FRONTEND: 'noninteractive' };
    await runStep(apt, ['update', '-qq'], { env }).catch((error) => announce(error.message));
    await runStep(apt, ['install', '-qq', '-y', '--no-install-recommends', 'xvfb', 'xauth', 'libgl1-mesa-dri'], {
      env,
    });
  }
  const xvfb = findProgram(['xvfb-run']);
  if (!xvfb) throw new SetupError('ParaView needs a display. Install xvfb and xauth.');
  return [xvfb, '--auto-servernum', '--server-args=-screen 0 1280x1024x24 -nolisten tcp'];
}

await main(async (args) => {
  const node = await setUp(forTests);
  await ensureParaView();
  const [program, ...rest] = [...(await ensureDisplay()), node, commandScript('vitest', 'vitest')];
  await run(program, [...rest, 'run', 'test/paraview', ...args], { env: { ISOFLUX_PVPYTHON: findPvpython() } });
});
