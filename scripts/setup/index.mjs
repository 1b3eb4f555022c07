// This folder and the commands above it run on Node 20, before anything is installed.
import path from 'node:path';
import { ensureDependencies } from './dependencies.mjs';
import { root } from './paths.mjs';
import { runStep } from './process.mjs';
import { forBuild } from './requirements.mjs';
import { ensureTools, runningNodeIsRecent } from './tools.mjs';

/** Installs `tools` and the npm packages, builds what has changed, and gives the Node to go on with. */
export async function setUp(tools) {
  const node = tools === forBuild && runningNodeIsRecent() ? process.execPath : await ensureTools(tools);
  // Install scripts and build tools look for `node` on PATH.
  process.env.PATH = [path.dirname(node), process.env.PATH].join(path.delimiter);
  await ensureDependencies(node);
  await runStep(node, [path.join(root, 'scripts/build/main.mjs')]);
  return node;
}
