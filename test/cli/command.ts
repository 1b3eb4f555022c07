import path from 'node:path';
import { root } from '../../scripts/setup/paths.mjs';
import { execute } from '../support/index.ts';

const command = path.join(root, 'scripts/isoflux.mjs');

/** Runs the built command. */
export const isoflux = (cwd, args, env) => execute(process.execPath, [command, ...args], { cwd, env });
