// Gray-Scott beside NumPy and Numba, or beside a plain CUDA stencil. It starts from a box in the middle, so v decays
// towards the denormals all around it. The time includes the check for a blow-up.
import { spawnSync } from 'node:child_process';
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { models, type Simulation, simulate } from 'isoflux';
import { openGpu } from '../filters/device/choose.ts';
import type { Bench } from './harness/bench.ts';
import { timeLiveSimulation } from './harness/live-simulation.ts';
import { Program } from './harness/program.ts';

/** The grid, the steps on a GPU, which are whole hundreds, and the steps on a CPU. */
const sizes = [
  ['128²', [128, 128], 20_000, 2000],
  ['1024²', [1024, 1024], 4000, 50],
  ['4096²', [4096, 4096], 400, 10],
  ['256³', [256, 256, 256], 400, 10],
] as const;

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];
const valuesOf = async (sim: Simulation, field: string) => (await (await sim.state).values(field)) as Float32Array;
const totalOf = async (sim: Simulation) => (await valuesOf(sim, 'v')).reduce((sum, value) => sum + value, 0);

/** The interpreter, and the peers that it can run. */
function peersFor(bench: Bench, onGpu: boolean): [python: string, names: string[]] {
  const python = onGpu ? 'python3' : (process.env.ISOFLUX_PYTHON ?? 'python3');
  const has = (name: string) => spawnSync(python, ['-c', `import ${name}`]).status === 0;
  if (onGpu) return [python, has('cupy') ? ['CUDA', 'CUDA graph'] : []];
  return [python, bench.options.alone ? [] : ['NumPy', ...(has('numba') ? ['Numba'] : [])]];
}

async function timeSteps(bench: Bench): Promise<void> {
  const isSoftware = bench.options.device === 'webgpu' && (await openGpu()).isSoftware;
  const onGpu = bench.options.device === 'webgpu' && !isSoftware;
  const [python, names] = peersFor(bench, onGpu);
  const peer = names.length > 0 && new Program(python, [path.join(import.meta.dirname, 'peers/gray_scott.py')]);
  const rates: string[] = [];

  for (const [size, grid, many, few] of isSoftware ? sizes.slice(0, 1) : sizes) {
    const steps = onGpu ? many : isSoftware ? 24 : few;
    const name = `Gray-Scott ${size}, ${steps} steps`;
    if (!bench.wants(name)) continue;
    const sim = (await simulate(models.grayScott({ grid, stepsPerFrame: steps }))) as Simulation;
    const parameters = Object.fromEntries(Object.entries(sim.parameters).map(([key, { value }]) => [key, value]));
    if (peer) {
      const file = path.join(bench.folder, 'start.raw');
      await writeFile(file, [await valuesOf(sim, 'u'), await valuesOf(sim, 'v')]);
      await peer.ask(JSON.stringify({ file, grid }));
      await rm(file);
    }

    const times: Record<string, number[]> = { Isoflux: [] };
    const theirs = (which: string) => async () => {
      const timing = await (peer as Program).ask(JSON.stringify({ peer: which, steps, parameters }));
      (times[which] ??= []).push(timing.milliseconds);
      return timing;
    };
    async function ours(): Promise<void> {
      const start = performance.now();
      await sim.reset();
      await sim.run(steps);
      times.Isoflux.push(performance.now() - start);
    }
    const before = await totalOf(sim);
    let gain: Promise<number> | undefined;
    await bench.row({
      name,
      ours,
      peers: Object.fromEntries(names.map((which) => [which, theirs(which)])),
      evenAlone: true,
      summary: () => (gain ??= totalOf(sim).then((after) => after - before)),
      // Over thousands of steps, rounding decides where spots divide.
      tolerance: steps > 2000 ? 0.05 : 1e-3,
    });
    const updates = steps * grid.reduce<number>((cells, count) => cells * count, 1);
    const each = Object.entries(times).map(
      ([who, all]) => `${who} ${(updates / median(all.slice(1)) / 1e6).toPrecision(3)}`,
    );
    rates.push(`- ${size}: ${each.join(', ')}`);

    if (size !== '128²') continue;
    sim.stepsPerFrame = 10;
    await bench.row({ name: `${name}, keeping every tenth`, ours });
  }
  if (peer) peer.close();
  if (rates.length > 0) console.log(`\nBillions of cell updates a second:\n\n${rates.join('\n')}`);
}

/** Each rule is new to the compiler, and to the driver's own cache. */
async function timeSwap(bench: Bench): Promise<void> {
  if (!bench.wants('swap the rule at 256²')) return;
  const sim = await simulate(models.grayScott({ grid: [256, 256] }));
  const ruleOf = (trial: number) =>
    // oxlint-disable-next-line typescript/no-implied-eval -- as a cell would make it
    new Function(
      `return ({ u, v }, { F, k, Du, Dv }, { laplacian }) => ({
        u: u + Du * laplacian.u - u * v * v + F * (${1 + 1e-3 * (trial + Math.random())} - u),
        v: v + Dv * laplacian.v + u * v * v - (F + k) * v,
      })`,
    )() as () => object;
  await bench.row({ name: 'swap the rule at 256²', ours: (trial) => sim.swap({ step: ruleOf(trial) }) });
}

export default async function (bench: Bench): Promise<void> {
  await timeSwap(bench);
  await timeSteps(bench);
  if (bench.wants('live simulation') && !bench.options.alone)
    console.log(`\n${await timeLiveSimulation(bench.folder, 500)}`);
}
