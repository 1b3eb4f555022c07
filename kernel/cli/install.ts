import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { packageFolder } from './package.ts';

/** Registers the kernel, which runs `command` with this Node, and copies the prebuilt extension. */
export function install(args: string[], command: string): void {
  const { values } = parseArgs({
    args,
    options: { prefix: { type: 'string' }, user: { type: 'boolean' }, 'sys-prefix': { type: 'boolean' } },
  });
  if (Object.keys(values).length > 1) throw new Error('Choose one of --prefix, --user and --sys-prefix.');
  if (values.prefix === '') throw new Error('--prefix needs a folder.');
  const prefix = values['sys-prefix'] ? pythonPrefix() : values.prefix;
  const data = prefix ? path.resolve(prefix, 'share', 'jupyter') : userDataFolder();

  const built = path.join(packageFolder, 'dist', 'labextension');
  if (!existsSync(path.join(built, 'package.json'))) {
    throw new Error(`The extension is not built. Run \`npm run build\` in ${packageFolder}.`);
  }
  const extension = path.join(data, 'labextensions', 'isoflux');
  rmSync(extension, { recursive: true, force: true });
  cpSync(built, extension, { recursive: true });
  const kernel = writeKernelSpec(data, command);
  console.log(`Installed the kernel in ${kernel}\nInstalled the JupyterLab extension in ${extension}`);
}

export function writeKernelSpec(data: string, command: string): string {
  const folder = path.join(data, 'kernels', 'isoflux');
  const spec = {
    // Without the flag, Node exits when a forced stop lands inside a timer.
    argv: [process.execPath, '--no-force-async-hooks-checks', command, 'kernel', '{connection_file}'],
    display_name: 'Isoflux (TypeScript)',
    language: 'typescript',
    // A signal would wait for the busy thread. A message reaches the other one.
    interrupt_mode: 'message',
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'kernel.json'), `${JSON.stringify(spec, null, 2)}\n`);
  return folder;
}

function userDataFolder(): string {
  const { JUPYTER_DATA_DIR, APPDATA, XDG_DATA_HOME } = process.env;
  if (JUPYTER_DATA_DIR) return path.resolve(JUPYTER_DATA_DIR);
  if (process.platform === 'darwin') return path.join(homedir(), 'Library', 'Jupyter');
  if (process.platform === 'win32' && APPDATA) return path.join(APPDATA, 'jupyter');
  return path.join(XDG_DATA_HOME || path.join(homedir(), '.local', 'share'), 'jupyter');
}

function pythonPrefix(): string {
  const python = process.platform === 'win32' ? 'python' : 'python3';
  try {
    return execFileSync(python, ['-c', 'import sys; print(sys.prefix)'], { encoding: 'utf8' }).trim();
  } catch (cause) {
    throw new Error(`--sys-prefix needs ${python} on PATH. Activate Jupyter's environment, or use --prefix.`, {
      cause,
    });
  }
}
