import { existsSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { root } from './paths.mjs';
import { SetupError, announce, runStep } from './process.mjs';

const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined);

/** An install under an old Node silently leaves out native binaries, which are optional packages. */
function isNeeded(place, { optional, os, cpu }) {
  return !optional || (os?.includes(process.platform) && cpu?.includes(process.arch) && !place.includes('musl'));
}

/** Makes node_modules agree with the lock file, which it leaves untouched. */
export async function ensureDependencies(node) {
  const locked = readJson(path.join(root, 'package-lock.json')).packages;
  // npm writes this record last, so an interrupted install has none.
  const installed = readJson(path.join(root, 'node_modules/.package-lock.json'))?.packages;
  const missing = ([place, entry]) => place && isNeeded(place, entry) && installed?.[place]?.version !== entry.version;
  if (!Object.entries(locked).some(missing)) return;

  announce('installing npm packages');
  // An npm that is running this script hands down its own settings.
  const settings = ['--include=dev', '--include=optional', '--global=false', '--dry-run=false', '--loglevel=error'];
  await runStep(node, [npmScript(node), ...(installed ? ['install', '--no-save'] : ['ci']), ...settings], {
    env: { ISOFLUX_SKIP_PREPARE: '1' },
  });
}

/** npm as a script for `node`: on Windows the command itself runs only in a shell. */
export function npmScript(node) {
  const besideNode = ['../lib', '.'].map((folder) =>
    path.join(path.dirname(realpathSync(node)), folder, 'node_modules/npm/bin/npm-cli.js'),
  );
  const script = [...besideNode, process.env.npm_execpath ?? ''].find(existsSync);
  if (!script) throw new SetupError(`npm was not found beside ${node}. Start this command with npm.`);
  return script;
}

/** The script behind a command in node_modules/.bin. */
export function commandScript(packageName, command = packageName) {
  const folder = path.join(root, 'node_modules', packageName);
  const { bin } = readJson(path.join(folder, 'package.json'));
  return path.join(folder, bin[command] ?? bin);
}
