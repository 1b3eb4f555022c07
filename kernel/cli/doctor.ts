// Checks that this machine can run Isoflux, and says how to mend what it cannot.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { openGpu } from '../../filters/device/choose.ts';
import { physicalMemory } from '../../filters/device/platform.ts';
import { configure, tangle } from '../../filters/index.ts';
import { version } from './package.ts';

interface Check {
  readonly name: string;
  readonly fix: string;
  /** Isoflux works without it. */
  readonly optional?: boolean;
  /** Gives what it found, or fails. */
  run(): string | Promise<string>;
}

async function contourOn(device: 'workers' | 'webgpu'): Promise<void> {
  configure({ device });
  if ((await tangle({ size: 48 }).contour(0.5)).cellCount === 0) throw new Error('a contour came out empty');
}

let dataFolders: string[] | undefined;

function jupyterFolders(): string[] {
  const paths = (): string => execFileSync('jupyter', ['--paths', '--json'], { encoding: 'utf8', stdio: 'pipe' });
  return (dataFolders ??= (JSON.parse(paths()) as { data: string[] }).data);
}

function installed(name: string): string {
  const file = jupyterFolders()
    .map((folder) => path.join(folder, name))
    .find(existsSync);
  if (!file) throw new Error('it is not installed');
  return file;
}

const REGISTER = 'Run `isoflux install`.';

const checks: Check[] = [
  {
    name: 'workers',
    fix: 'Shared WebAssembly memory reserves address space: lift any `ulimit -v`.',
    async run() {
      await contourOn('workers');
      return `${configure().threads} threads, ${(physicalMemory() / 2 ** 30).toFixed(1)} GiB of memory, 16 GiB at most in one array`;
    },
  },
  {
    name: 'webgpu',
    optional: true,
    fix: 'Work runs on workers. For a GPU, install its driver: on Linux the Vulkan one, which VK_DRIVER_FILES can name.',
    async run() {
      const { description, isSoftware } = await openGpu();
      await contourOn('webgpu');
      if (isSoftware) throw new Error(`${description} is a software adapter, which 'auto' never picks`);
      return description;
    },
  },
  {
    name: 'jupyter',
    fix: 'Install JupyterLab 4 with `pip install jupyterlab`, or activate the environment that has it.',
    run: () => `${jupyterFolders().length} data folders`,
  },
  {
    name: 'kernel',
    fix: REGISTER,
    run() {
      const file = installed('kernels/isoflux/kernel.json');
      const { argv } = JSON.parse(readFileSync(file, 'utf8')) as { argv: string[] };
      const gone = argv.find((word) => path.isAbsolute(word) && !existsSync(word));
      if (gone) throw new Error(`it starts ${gone}, which is gone`);
      return path.dirname(file);
    },
  },
  {
    name: 'extension',
    fix: REGISTER,
    run() {
      const file = installed('labextensions/isoflux/package.json');
      const found = (JSON.parse(readFileSync(file, 'utf8')) as { version: string }).version;
      if (found !== version) throw new Error(`it has version ${found}, and the kernel has ${version}`);
      return path.dirname(file);
    },
  },
];

export async function doctor(): Promise<void> {
  console.log(`Isoflux ${version} on Node ${process.versions.node}, ${process.platform} ${process.arch}`);
  for (const check of checks) {
    const { name, fix, optional } = check;
    try {
      console.log(`ok    ${name}: ${await check.run()}`);
    } catch (error) {
      console.log(`${optional ? 'note ' : 'fault'} ${name}: ${(error as Error).message.split('\n')[0]}\n      ${fix}`);
      if (!optional) process.exitCode = 1;
      // The checks after it would only repeat this.
      if (name === 'jupyter') break;
    }
  }
}
