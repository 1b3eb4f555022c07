// Brings .tools/env up to what a command needs. It only ever adds, and with nothing to add it needs no network.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { conda } from './conda.mjs';
import { findProgram, findPython, prefix, prefixFolders, root } from './paths.mjs';
import { SetupError, announce } from './process.mjs';
import { nodeMajor } from './requirements.mjs';
import { findSystemPython, oldestPython, venv } from './venv.mjs';

const folder = path.relative(root, prefix);

export const runningNodeIsRecent = () => Number.parseInt(process.versions.node) >= nodeMajor;

/** Installs whichever of `tools` are missing, and gives the path of a Node that can run Isoflux. */
export async function ensureTools(tools) {
  const installer = chooseInstaller();
  const wanted = tools.filter((tool) => installer.nameOf(tool));
  const installed = installer.installedVersions();

  const missing = wanted.filter((tool) => !installed.has(installer.nameOf(tool)));
  if (missing.length > 0) {
    announce(`installing ${missing.map(installer.nameOf).join(', ')} into ${folder}; this can take some minutes`);
    await installer.install(missing);
    // Jupyter's own scripts are CommonJS, and would otherwise inherit this package's "type".
    writeFileSync(path.join(prefix, '..', 'package.json'), '{}\n');
  }

  for (const tool of wanted) {
    const name = installer.nameOf(tool);
    const version = installed.get(name);
    if (version && tool.version && !`${version}.`.startsWith(`${tool.version}.`)) {
      announce(`${folder} has ${name} ${version} in place of ${tool.version}; delete that folder to get it`);
    }
  }
  return findProgram(['node'], prefixFolders) ?? process.execPath;
}

function chooseInstaller() {
  if (conda.exists() || (conda.available() && !venv.exists())) return conda;

  const lacking = [];
  if (!runningNodeIsRecent()) {
    lacking.push(`Node ${nodeMajor} or later (this is ${process.versions.node}): https://nodejs.org/en/download`);
  }
  if (!findPython() && !findSystemPython()) {
    lacking.push(`Python ${oldestPython} or later, with its venv module: https://www.python.org/downloads/`);
  }
  if (lacking.length === 0) return venv;

  throw new SetupError(
    [
      'some tools are missing. Install',
      ...lacking.map((tool) => `  - ${tool}`),
      `or else ${venv.exists() ? `delete ${folder} and ` : ''}install only`,
      '  - micromamba (or mamba, or conda), which fetches the rest: https://mamba.readthedocs.io',
      'Then run this command again.',
    ].join('\n'),
  );
}
