// npm run lite [-- --port 8000] [--build-only]
import path from 'node:path';
import { parseArgs } from 'node:util';
import { setUp } from './setup/index.mjs';
import { root, tools } from './setup/paths.mjs';
import { SetupError, announce, main, runStep } from './setup/process.mjs';
import { forLite } from './setup/requirements.mjs';

const site = path.join(tools, 'site');

await main(async (args) => {
  const options = { port: { type: 'string', default: '8000' }, 'build-only': { type: 'boolean' } };
  const { values } = parseArgs({ args, options });
  const node = await setUp(forLite);
  announce(`building the site in ${site}`);
  await runStep(node, [path.join(root, 'scripts/build/lite.mjs'), site]);
  if (values['build-only']) return;
  const { serve } = await import('./serve.mjs');
  const { url } = await serve(site, { port: Number(values.port) }).catch((error) => {
    throw new SetupError(`${error.message}. Choose a port with: npm run lite -- --port 8001`);
  });
  announce(`open ${url}lab/index.html?path=01-first-contour.ipynb`);
});
