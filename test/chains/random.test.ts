// Every filter, in seeded random chains. CHAIN_SEED picks other chains.
import { writeFile } from 'node:fs/promises';
import { configure, Dataset, multiblock, read } from 'isoflux';
import { afterAll, expect, test, vi } from 'vitest';
import * as builtIns from '../../filters/built-ins.ts';
import { columnsIn } from '../../filters/data/data.ts';
import { workers } from '../../filters/device/workers/index.ts';
import { NODE } from '../../filters/graph/parameters.ts';
import { gridOf, worst } from '../field/grids.ts';
import { seededRandom, temporaryFolder } from '../support/index.ts';
import { argumentsFor, withFieldsFor } from './steps.ts';

const LENGTH = 5;

const random = seededRandom(Number(process.env.CHAIN_SEED ?? 1));
const shuffled = (items) =>
  items
    .map((item) => [random(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);
afterAll(() => void configure({ device: 'auto' }));

async function startingPoints(folder) {
  const make = (kind, options) => gridOf(kind, {}, { c: Math.sin }, { Points: Float32Array, ...options });
  const image = await withFieldsFor('', await make('image'));
  await image.save(`${folder}/step.vti`);
  const steps = [0, 1].map((time) => `<DataSet timestep="${time}" file="step.vti"/>`).join('');
  await writeFile(`${folder}/run.pvd`, `<VTKFile type="Collection"><Collection>${steps}</Collection></VTKFile>`);
  const starts = {
    series: await read(`${folder}/run.pvd`),
    multiblock: multiblock([await make('image'), await make('image', { shift: 1 })]),
  };
  for (const kind of ['rectilinear', 'curvilinear', 'tetrahedra', 'mixed', 'polydata', 'flat image'])
    starts[kind] = await make(kind);
  return starts;
}

/** A filter may refuse its input, if it says so in its own name. */
async function attempt(name, input, args) {
  try {
    return await input[name](...args);
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof RangeError) || !error.message.startsWith(name)) throw error;
    return error;
  }
}

/** Runs one step on the GPU, and tells whether any of it left. */
async function onGpu(name, given) {
  const input = await withFieldsFor(name, given);
  const args = await argumentsFor(name, input);
  const resident = columnsIn(input[NODE].data).filter(({ storage }) => storage.onlyOnGpu);
  const spy = vi.spyOn(workers, 'run');
  const result = await attempt(name, input, args);
  // Only workers have float64, in which listed positions arrive.
  const fellBack = spy.mock.calls.some(([{ columns }]) => columns.every(({ type }) => type !== 'float64'));
  const left = fellBack || resident.some(({ storage }) => !storage.onlyOnGpu);
  spy.mockRestore();
  return { name, input, args, result, left };
}

/** Every number in a result, by what it is. */
async function numbersIn(result) {
  if (!(result instanceof Dataset)) {
    const flat = (tree) =>
      typeof tree === 'object' ? Object.values(tree).flatMap(flat) : typeof tree === 'number' ? tree : [];
    return { answer: flat(result) };
  }
  const { connectivity, offsets } = await result.cells();
  expect(connectivity.every((id) => id < result.pointCount)).toBe(true);
  const numbers = { points: await result.points(), connectivity, offsets };
  for (const part of result.blocks?.map(({ dataset }) => dataset).slice(0, 1) ?? [result])
    for (const { name, association } of part.fields)
      numbers[`${association} ${name}`] = await part.values(association === 'dataset' ? name : { name, association });
  return numbers;
}

async function compare({ name, input, args, result }, label) {
  const expected = await attempt(name, input, args);
  if (result instanceof Error || expected instanceof Error) return expect.soft(result, label).toEqual(expected);
  const [ours, theirs] = [await numbersIn(result), await numbersIn(expected)];
  expect.soft(Object.keys(ours), label).toEqual(Object.keys(theirs));
  for (const [key, values] of Object.entries(theirs)) {
    const size = Array.from(values)
      .filter(Number.isFinite)
      .reduce((most, value) => Math.max(most, Math.abs(value)), 1);
    expect
      .soft(worst(ours[key], values), `${label}: ${key}`)
      .toBeLessThanOrEqual(values instanceof Uint32Array ? 0 : 1e-3 * size);
  }
}

test(
  'random chains of every filter stay on the GPU, and each step agrees with workers',
  { timeout: 600_000 },
  async () => {
    const starts = await startingPoints(temporaryFolder());
    const untried = new Set(Object.keys(builtIns));
    for (let chain = 0; untried.size > 0 && chain < 100; chain++) {
      const start = chain % 4 === 3 ? 'series' : random.pick(Object.keys(starts));
      const steps = [];
      configure({ device: 'webgpu' });
      let [data, label] = [starts[start], start];
      // What is left at the end needs special input, which the others may make.
      const candidates = [
        ...(chain < 12 ? [] : [random.pick(['contour', 'streamlines', 'resample'])]),
        ...shuffled([...untried]),
      ];
      for (const name of candidates) {
        if (label.split(' → ').length > LENGTH || data.cellCount === 0) break;
        const step = await onGpu(name, data).catch((cause) =>
          Promise.reject(new Error(`${label} → ${name}`, { cause })),
        );
        steps.push([step, `${label} → ${name}`]);
        if (step.result instanceof Error) continue;
        untried.delete(name);
        label += ` → ${name}`;
        expect.soft(step.left, `${label} left the GPU`).toBe(false);
        if (step.result instanceof Dataset) data = step.result;
      }
      configure({ device: 'workers' });
      for (const [step, path] of steps) await compare(step, path);
    }
    expect([...untried]).toEqual([]);
  },
);
