// npm start [-- JupyterLab's arguments]
import { cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import { toolVariables } from './setup/environment.mjs';
import { setUp } from './setup/index.mjs';
import { findPython, root, tools } from './setup/paths.mjs';
import { main, run, runStep } from './setup/process.mjs';
import { forProduct } from './setup/requirements.mjs';

const firstNotebook = '01-first-contour.ipynb';
const jupyter = path.join(tools, 'jupyter');
const callersFolder = process.env.INIT_CWD ?? process.cwd();

/** JupyterLab saves as it goes, so it works on copies of the examples, in a folder that git ignores. */
function copyExamples() {
  const folder = path.join(root, 'my-notebooks');
  cpSync(path.join(root, 'notebooks'), folder, { recursive: true, force: false });
  return folder;
}

/** Jupyter refuses an option that is given twice, so each default yields to the user's. */
function defaultArguments(args) {
  const given = (...options) => args.some((arg) => options.includes(/^--(?:\w+\.)?([\w-]+)/.exec(arg)?.[1]));
  const namesPlace =
    given('notebook-dir', 'root_dir') ||
    args.some((arg, at) => !/^--(config|certfile|keyfile|browser)$/.test(args[at - 1]) && isPath(arg));

  const defaults = [];
  if (!given('ip', 'sock')) defaults.push('--ip=127.0.0.1');
  if (!given('allow-root', 'allow_root') && process.getuid?.() === 0) defaults.push('--allow-root');
  if (!namesPlace) defaults.push(`--ServerApp.root_dir=${copyExamples()}`);
  if (!namesPlace && !given('default_url')) defaults.push(`--LabApp.default_url=/lab/tree/${firstNotebook}`);
  return defaults;
}

const isPath = (arg) => arg !== '' && existsSync(path.resolve(callersFolder, arg));

await main(async (args) => {
  const node = await setUp(forProduct);
  const env = toolVariables(jupyter);
  await runStep(node, [path.join(root, 'scripts/isoflux.mjs'), 'install', '--prefix', jupyter], { env });
  await run(findPython(), ['-m', 'jupyterlab', ...defaultArguments(args), ...args], { env, cwd: callersFolder });
});
