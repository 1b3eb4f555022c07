import { existsSync } from 'node:fs';
import path from 'node:path';
import { findProgram, isProgram, root, tools } from './paths.mjs';
import { SetupError, announce, outputOf, runStep } from './process.mjs';

const downloads = { PLAYWRIGHT_BROWSERS_PATH: path.join(tools, 'browsers') };

const usualPlaces = [
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  ...['LOCALAPPDATA', 'PROGRAMFILES', 'PROGRAMFILES(X86)']
    .flatMap((variable) => process.env[variable] ?? [])
    .flatMap((folder) =>
      ['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe'].map((program) =>
        path.join(folder, program),
      ),
    ),
];

/** The browser named by ISOFLUX_CHROMIUM, or one on PATH, in a usual place or downloaded earlier. */
export function findChromium() {
  return (
    process.env.ISOFLUX_CHROMIUM ||
    findProgram(['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome']) ||
    usualPlaces.find(isProgram) ||
    downloadedChromium()
  );
}

function downloadedChromium() {
  if (!existsSync(downloads.PLAYWRIGHT_BROWSERS_PATH)) return undefined;
  // Playwright reads the variable once, on import, so ask in another process.
  const script = `process.stdout.write(require('playwright-core').chromium.executablePath())`;
  const program = outputOf(process.execPath, ['-e', script], { env: downloads });
  return program && isProgram(program) ? program : undefined;
}

export async function ensureChromium(node) {
  const found = findChromium();
  if (found && isProgram(found)) return;
  if (found) throw new SetupError(`ISOFLUX_CHROMIUM is ${found}, which is not a program.`);

  announce('installing Chromium for the tests');
  const failures = [];
  for (const install of [installWithApt, installWithPlaywright]) {
    await install(node).catch((error) => failures.push(error.message));
    if (findChromium()) return;
  }
  throw new SetupError(
    [...failures, 'The tests need Chromium or Chrome. Install it, and put it on PATH or in ISOFLUX_CHROMIUM.'].join(
      '\n',
    ),
  );
}

async function installWithApt() {
  const apt = process.getuid?.() === 0 && findProgram(['apt-get']);
  if (!apt) return;
  const env = { DEBIAN_FRONTEND: 'noninteractive' };
  // One unreachable source fails the update, though the others may have Chromium.
  await runStep(apt, ['update', '-qq'], { env }).catch((error) => announce(error.message));
  // On Ubuntu the name is only an alias for a snap, which containers cannot run.
  if (!outputOf('apt-cache', ['show', 'chromium'])) return;
  await runStep(apt, ['install', '-qq', '-y', '--no-install-recommends', 'chromium'], { env });
}

async function installWithPlaywright(node) {
  const libraries = process.getuid?.() === 0 ? ['--with-deps'] : [];
  const cli = path.join(root, 'node_modules/playwright-core/cli.js');
  await runStep(node, [cli, 'install', 'chromium', '--no-shell', ...libraries], { env: downloads });
}
