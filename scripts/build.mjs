// npm run build, and npm's `prepare` step: after `npm install` in a clone, before `npm pack`, and for a git URL.
import path from 'node:path';
import { setUp } from './setup/index.mjs';
import { root } from './setup/paths.mjs';
import { announce, main } from './setup/process.mjs';
import { forBuild, nodeMajor } from './setup/requirements.mjs';
import { runningNodeIsRecent } from './setup/tools.mjs';

const { INIT_CWD, ISOFLUX_SKIP_PREPARE, npm_command } = process.env;

/** Nothing is being packed, so the build can wait for `npm start` or `npm test`. */
const installingInClone =
  ['install', 'ci'].includes(npm_command) && path.join(INIT_CWD ?? '', path.sep).startsWith(root);

await main(async () => {
  if (ISOFLUX_SKIP_PREPARE) return;
  if (installingInClone && !runningNodeIsRecent()) {
    announce(
      `this is Node ${process.versions.node}; \`npm start\` and \`npm test\` get Node ${nodeMajor} and build with it`,
    );
    return;
  }
  await setUp(forBuild);
});
