import { fileURLToPath } from 'node:url';
import { version } from './package.ts';

const USAGE = `Usage: isoflux <command>

  install [--user | --sys-prefix | --prefix DIR]
                             Register the kernel and the JupyterLab extension (default: --user)
  run SCRIPT [ARGUMENTS]     Run a TypeScript or JavaScript file that uses Isoflux
  kernel CONNECTION_FILE     Start the kernel; Jupyter does this
  --version, --help`;

const [command, ...args] = process.argv.slice(2);
let script: string | undefined;

try {
  if (command === undefined || command === '--help' || (command !== 'run' && args.includes('--help'))) {
    console.log(USAGE);
  } else if (command === '--version') {
    console.log(version);
  } else if (command === 'install') {
    (await import('./install.ts')).install(args, fileURLToPath(import.meta.url));
  } else if (command === 'run') {
    script = await (await import('./run.ts')).prepareScript(args);
  } else if (command === 'kernel') {
    if (!args[0]) throw new Error('Name the connection file: isoflux kernel CONNECTION_FILE');
    await (await import('../node/kernel.ts')).startKernel(args[0]);
  } else {
    throw new Error(`There is no command '${command}'.\n\n${USAGE}`);
  }
} catch (error) {
  console.error(`isoflux: ${(error as Error).message}`);
  process.exit(1);
}

// Outside the `try`, so that Node reports the script's errors with their stacks.
if (script) await import(script);
