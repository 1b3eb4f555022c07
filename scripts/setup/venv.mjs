import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { findProgram, findPython, prefix } from './paths.mjs';
import { SetupError, outputOf, runStep } from './process.mjs';

export const oldestPython = '3.10';

export function findSystemPython() {
  const check = `import sys; sys.exit(sys.version_info < (${oldestPython.replace('.', ', ')}))`;
  return ['python3', 'python', 'py']
    .map((name) => findProgram([name]))
    .find((program) => program && outputOf(program, ['-c', check]) !== undefined);
}

const listVersions = `
import importlib.metadata, json
print(json.dumps([[d.name.lower().replace('-', '_'), d.version] for d in importlib.metadata.distributions()]))`;

/** Keeps the Python tools in a virtual environment. Node is the user's own. */
export const venv = {
  exists: () => existsSync(path.join(prefix, 'pyvenv.cfg')),
  nameOf: (tool) => tool.pip,

  installedVersions() {
    const python = findPython();
    return new Map(JSON.parse((python && outputOf(python, ['-I', '-c', listVersions])) ?? '[]'));
  },

  async install(tools) {
    if (!findPython()) await create();
    const specs = tools.map((tool) => (tool.version ? `${tool.pip}==${tool.version}.*` : tool.pip));
    await runStep(findPython(), ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', ...specs]);
  },
};

async function create() {
  try {
    await runStep(findSystemPython(), ['-m', 'venv', '--clear', prefix]);
  } catch (error) {
    // What is left has no pip, and would pass for a finished environment.
    rmSync(prefix, { recursive: true, force: true });
    throw new SetupError(`${error.message} On Debian and Ubuntu, install the package python3-venv.`);
  }
}
