// npm run bench -- [suite ...] [--match text] [--device webgpu] [--trials n] [--alone]
import { readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { Bench } from './harness/bench.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    match: { type: 'string', default: '' },
    device: { type: 'string', default: 'workers' },
    trials: { type: 'string', default: '7' },
    alone: { type: 'boolean', default: false },
  },
});

const suites = readdirSync(import.meta.dirname)
  .filter((name) => name.endsWith('.ts') && name !== 'main.ts')
  .map((name) => name.slice(0, -3));
const unknown = positionals.find((name) => !suites.includes(name));
if (unknown) throw new Error(`There is no suite '${unknown}'. The suites are ${suites.join(', ')}.`);
if (values.device !== 'workers' && values.device !== 'webgpu' && values.device !== 'auto') {
  throw new Error('--device takes workers, webgpu or auto.');
}

await using bench = await Bench.start({ ...values, device: values.device, trials: Number(values.trials) });
for (const name of positionals.length > 0 ? positionals : suites) {
  const suite = (await import(`./${name}.ts`)) as { default: (bench: Bench) => Promise<void> };
  await bench.suite(name, suite.default);
}
