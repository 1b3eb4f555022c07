import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { findProgram, isProgram, prefix } from './paths.mjs';
import { SetupError, runStep } from './process.mjs';

const records = path.join(prefix, 'conda-meta');

/** Once initialised, these programs are shell functions, and only the variables tell where they are. */
export function findConda() {
  const named = [process.env.MAMBA_EXE, process.env.CONDA_EXE].filter(Boolean);
  return findProgram(['micromamba', 'mamba', 'conda']) ?? named.find(isProgram);
}

/** Keeps the tools in a conda-forge environment. */
export const conda = {
  exists: () => existsSync(records),
  available: () => Boolean(findConda()),
  nameOf: (tool) => tool.conda,

  installedVersions() {
    const files = this.exists() ? readdirSync(records) : [];
    return new Map(
      files.flatMap((file) => [...file.matchAll(/^(.+)-([^-]+)-[^-]+\.json$/g)].map(([, ...pair]) => pair)),
    );
  },

  async install(tools) {
    const specs = tools.map((tool) => (tool.version ? `${tool.conda}=${tool.version}` : tool.conda));
    const program = findConda();
    if (!program) {
      throw new SetupError(
        `${prefix} lacks ${specs.join(', ')}. Put micromamba, mamba or conda on PATH and try again.`,
      );
    }
    const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
    await runStep(program, [this.exists() ? 'install' : 'create', ...options, ...specs]);
  },
};
