// Builds dist/. Needs Node 26 and the npm packages; scripts/build.mjs sees to both.
import { main } from '../setup/process.mjs';
import { buildIfChanged, takeTurn } from './stamps.mjs';

const shared = ['package.json', 'package-lock.json', 'tsconfig*.json', 'scripts/build/**'];

await main(async () => {
  await takeTurn();
  await buildIfChanged(
    'library',
    { inputs: [...shared, 'filters/**', 'kernel/**'], outputs: ['dist/filters', 'dist/kernel'] },
    async () => (await import('./library.mjs')).buildLibrary(),
  );
  await buildIfChanged(
    'extension',
    {
      inputs: [...shared, 'extension/**', 'kernel/wire/**', 'filters/scene/**'],
      outputs: ['dist/labextension', 'dist/standalone'],
    },
    async () => (await import('./extension.mjs')).buildViews(),
  );
});
