import { fileURLToPath } from 'node:url';
import { version } from './package.ts';

const USAGE = `Usage: isoflux <command>

  install [--user | --sys-prefix | --prefix DIR]
                             Register the kernel and the JupyterLab extension (default: --user)
  install [--paraview] [--python] [--prefix DIR]
                             Install the plugin for ParaView, or the client for Python
  info FILE [--json]         List a file's fields, size and times
  convert IN OUT             Save a file in another format
  apply IN FILTER... [-o OUT]
                             Run filters: isoflux apply head.nrrd contour --value 1150 smooth -o skull.vtp
  doctor                     Check the devices and Jupyter, and say how to mend them
  run SCRIPT [ARGUMENTS]     Run a TypeScript or JavaScript file that uses Isoflux
  kernel CONNECTION_FILE     Start the kernel; Jupyter does this
  engine                     Serve the Python client, which does this
  --version, --help`;

const [command, ...args] = process.argv.slice(2);
let script: string | undefined;

try {
  if (command === 'info' || command === 'convert' || command === 'apply') {
    const commands = await import('./apply.ts');
    if (args.includes('--help')) console.log(commands.help(command, args));
    else await commands[command](args);
  } else if (command === undefined || command === '--help' || (command !== 'run' && args.includes('--help'))) {
    console.log(USAGE);
  } else if (command === '--version') {
    console.log(version);
  } else if (command === 'doctor') {
    await (await import('./doctor.ts')).doctor();
  } else if (command === 'engine') {
    await (await import('../engine/engine.ts')).serve();
  } else if (command === 'install' && (args.includes('--paraview') || args.includes('--python'))) {
    (await import('./install-python.ts')).installPython(args, fileURLToPath(import.meta.url));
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
