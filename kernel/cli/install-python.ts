// Installs the Python client, alone or within the plugin for ParaView.
import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { packageFolder } from './package.ts';

const source = path.join(packageFolder, 'python');

/** The client starts `command` with this Node. */
function installClient(parent: string, command: string): string {
  const folder = path.join(parent, 'isoflux');
  cpSync(path.join(source, 'isoflux'), folder, { recursive: true });
  writeFileSync(
    path.join(folder, 'engine.json'),
    `${JSON.stringify({ version: 1, command: [process.execPath, command] })}\n`,
  );
  return folder;
}

function sitePackages(): string {
  const python = process.platform === 'win32' ? 'python' : 'python3';
  try {
    return execFileSync(python, ['-c', 'import sysconfig; print(sysconfig.get_path("purelib"))'], {
      encoding: 'utf8',
    }).trim();
  } catch (cause) {
    throw new Error(`--python needs ${python} on PATH. Activate its environment, or name a folder with --prefix.`, {
      cause,
    });
  }
}

function pluginFolder(): string {
  const { APPDATA, XDG_CONFIG_HOME, PV_PLUGIN_PATH } = process.env;
  const settings = (process.platform === 'win32' ? APPDATA : XDG_CONFIG_HOME) || path.join(homedir(), '.config');
  return PV_PLUGIN_PATH?.split(path.delimiter)[0] || path.join(settings, 'ParaView', 'Plugins');
}

export function installPython(args: string[], command: string): void {
  const { values } = parseArgs({
    args,
    options: { paraview: { type: 'boolean' }, python: { type: 'boolean' }, prefix: { type: 'string' } },
  });
  if (values.python)
    console.log(`Installed the Python client in ${installClient(values.prefix || sitePackages(), command)}`);
  if (!values.paraview) return;
  const folder = path.resolve(values.prefix || pluginFolder());
  const plugin = path.join(folder, 'IsofluxFilters.py');
  installClient(folder, command);
  cpSync(path.join(source, 'IsofluxFilters.py'), plugin);
  console.log(`Installed the plugin as ${plugin}`);
  console.log('In ParaView, choose Tools > Manage Plugins > Load New, pick that file, and tick Auto Load.');
}
