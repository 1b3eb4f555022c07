// Particle advection on the five workloads of Pugmire et al., beside Viskores or a plain CUDA kernel, and streamlines
// beside vtkStreamTracer. Seeds are random, and sorting them is part of the time.
import { spawnSync } from 'node:child_process';
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { CellType, curvilinear, type Dataset, fromFunction, rectilinear, seeds, unstructured } from 'isoflux';
import { columnsIn } from '../filters/data/data.ts';
import { openGpu } from '../filters/device/choose.ts';
import { NODE } from '../filters/graph/parameters.ts';
import type { Bench } from './harness/bench.ts';
import { timeLiveParticles } from './harness/live-particles.ts';
import { Program, type Timing } from './harness/program.ts';
import { startViskores } from './harness/viskores.ts';

type Velocity = (x: number, y: number, z: number) => number[];

/** Over 0 to 2π along each axis. Where they move, their speeds are about 2.4. */
const flows: Record<string, Velocity> = {
  ABC: (x, y, z) => [
    Math.sqrt(3) * Math.sin(z) + Math.cos(y),
    Math.SQRT2 * Math.sin(x) + Math.sqrt(3) * Math.cos(z),
    Math.sin(y) + Math.SQRT2 * Math.cos(x),
  ],
  exits(x, y, z) {
    const [a, b, c] = [x - Math.PI, y - Math.PI, z - Math.PI];
    const scale = 2.2 / Math.sqrt(a * a + b * b + c * c + 0.1);
    return [scale * (a - 0.5 * b), scale * (b + 0.5 * a), scale * c];
  },
  stagnant(x, y, z) {
    const strength = 4 * Math.min(Math.max(8 * Math.sin(1.5 * z), 0), 1) * (z > 4 ? 0 : 1);
    return [strength * Math.sin(2 * x) * Math.cos(2 * y), -strength * Math.cos(2 * x) * Math.sin(2 * y), 0];
  },
};

/** Steps, seeds on a GPU, and seeds on a CPU. */
const workloads = [
  ['W1', 10, 100, 100],
  ['W2', 2000, 100, 100],
  ['W3', 10, 1e7, 2e6],
  ['W4', 100, 1e7, 2e5],
  ['W5', 1000, 1e7, 2e4],
] as const;

const stepSizes = [
  ['0.1 cells', 0.05],
  ['0.5 cells', 0.2],
] as const;

function imageOf(at: Velocity, size: number): PromiseLike<Dataset> {
  const k = (2 * Math.PI) / (size - 1);
  const bounds = [0, size - 1, 0, size - 1, 0, size - 1];
  return fromFunction((x, y, z) => at(k * x, k * y, k * z), { size, bounds, name: 'velocity' });
}

const columnsOf = (dataset: Dataset) => columnsIn(dataset[NODE].data).filter(({ storage }) => !storage.initial);

async function meanOf(dataset: Dataset): Promise<number[]> {
  const [positions, mean] = [await columnsOf(dataset)[0].read(), [0, 0, 0]];
  for (let at = 0; at < positions.length; at++) mean[at % 3] += Number(positions[at]) / dataset.pointCount;
  return mean;
}

async function send(bench: Bench, peer: Program | undefined, command: string, dataset: Dataset): Promise<void> {
  if (!peer) return;
  const file = path.join(bench.folder, 'values.raw');
  await writeFile(file, await columnsOf(dataset)[0].read());
  await peer.ask(`${command} ${file}`);
  await rm(file);
}

/** Starts with the inputs on the host only, and ends with the result there. */
async function withTransfer(inputs: Dataset[], run: () => PromiseLike<Dataset>): Promise<Dataset> {
  for (const { storage } of inputs.flatMap(columnsOf)) {
    await storage.moveToHost();
    storage.currentOnGpu = false;
  }
  const result = await run();
  for (const column of columnsOf(result)) await column.read();
  return result;
}

async function timeAdvection(bench: Bench): Promise<void> {
  const onGpu = bench.options.device === 'webgpu' && !(await openGpu()).isSoftware;
  const size = bench.options.device === 'webgpu' && !onGpu ? 64 : 512;
  const hasCuda = onGpu && spawnSync('python3', ['-c', 'import cupy']).status === 0;
  const cuda = hasCuda ? new Program('python3', [path.join(import.meta.dirname, 'peers/advection.py')]) : undefined;
  const peer = cuda ?? (bench.options.alone ? undefined : startViskores('advection', ['filter_flow']));

  for (const [flow, at] of Object.entries(flows)) {
    let field: Dataset | undefined;
    for (const [workload, steps, many, few] of workloads) {
      const count = onGpu ? many : few;
      const nameOf = (step: string) => `${workload} ${flow} ${size}³, ${step}, ${count} seeds`;
      if (!bench.wants(...stepSizes.map(([step]) => nameOf(step)))) continue;
      if (!field) await send(bench, peer, `field ${size}`, (field = await imageOf(at, size)));
      const start = await seeds.random(count, { bounds: [...field.bounds] });
      await send(bench, peer, `seeds ${count}`, start);

      for (const [step, dt] of stepSizes) {
        const ours = () => field!.advect(start, { dt, steps });
        // The peers take seconds over the large workloads, and are timed once there.
        let timing: Promise<Timing> | undefined;
        const theirs = () => (timing = (count > 100 && timing) || peer!.ask(`advect ${dt} ${steps}`));
        let mean: Promise<number[]> | undefined;
        const summary = (ends: Dataset) => (mean ??= meanOf(ends));
        const peers = peer && { [cuda ? 'CUDA' : 'Viskores']: theirs };
        await bench.row({ name: nameOf(step), ours, peers, evenAlone: true, summary, tolerance: 5e-3 });
        if (!onGpu || flow !== 'ABC' || dt !== stepSizes[0][1]) continue;
        await bench.row({ name: `${nameOf(step)}, with transfer`, ours: () => withTransfer([field!, start], ours) });
      }
    }
  }
  peer?.close();
}

const TRACER = `
tracer = vtk.vtkStreamTracer()
tracer.SetSourceData(seeds)
tracer.SetIntegratorTypeToRungeKutta4()
result = run(tracer, grid, IntegrationStepUnit=2, InitialIntegrationStep=0.5 / 3**0.5, MaximumNumberOfSteps=steps - 1,
             MaximumPropagation=1e9, ComputeVorticity=False)`;

/** The six tetrahedra around a cube's diagonal, by the bits of their corners. */
const TETRAHEDRA = [0, 1, 3, 7, 0, 3, 2, 7, 0, 2, 6, 7, 0, 6, 4, 7, 0, 4, 5, 7, 0, 5, 1, 7];
const HEXAHEDRON = [0, 1, 3, 2, 4, 5, 7, 6];

async function gridOf(kind: string, size: number): Promise<Dataset> {
  const image = await imageOf(flows.ABC, size);
  if (kind === 'image') return image;
  const pointData = { velocity: { values: await image.values(), components: 3 } };
  const wave = (index: number) => 2 * Math.sin((2 * Math.PI * index) / (size - 1));
  const axis = Array.from({ length: size }, (_, index) => index + wave(index));
  if (kind === 'rectilinear') return rectilinear({ x: axis, y: axis, z: axis, pointData });
  const points = Float32Array.from(await image.points()).map(
    (value, at, all) => value + wave(all[at - (at % 3) + ((at + 1) % 3)]),
  );
  if (kind === 'curvilinear') return curvilinear({ dimensions: [size, size, size], points, pointData });

  const [type, corners] =
    kind === 'tetrahedra' ? [CellType.tetrahedron, TETRAHEDRA] : [CellType.hexahedron, HEXAHEDRON];
  const firsts = Array.from({ length: size ** 2 * (size - 1) }, (_, id) => id).filter(
    (id) => id % size < size - 1 && id % size ** 2 < size * (size - 1),
  );
  const connectivity = firsts.flatMap((id) =>
    corners.map((bits) => id + (bits & 1) + size * ((bits >> 1) & 1) + size ** 2 * (bits >> 2)),
  );
  return unstructured({ points, cells: connectivity, types: type, pointData });
}

async function timeStreamlines(bench: Bench): Promise<void> {
  const steps = 400;
  for (const [kind, size, count] of [
    ['image', 256, 2000],
    ['rectilinear', 128, 2000],
    ['curvilinear', 64, 2000],
    ['hexahedra', 64, 2000],
    ['tetrahedra', 48, 2000],
  ] as const) {
    const name = `streamlines, ${kind} ${size}³, ${count} seeds`;
    if (!bench.wants(name)) continue;
    const { vtk } = bench;
    const grid = await gridOf(kind, size);
    const start = await seeds.random(count, { bounds: [...grid.bounds] });
    await vtk?.load('grid', grid);
    await vtk?.load('seeds', start);
    await vtk?.run("grid.GetPointData().SetActiveVectors('velocity')");
    await bench.row({
      name,
      // Both sides take steps of half a cell, and so make as many points.
      ours: () => grid.streamlines(start, { method: 'rk4', steps }),
      peers: { VTK: () => vtk!.time(TRACER, { steps }) },
      tolerance: 0.03,
    });
  }
}

export default async function (bench: Bench): Promise<void> {
  await timeAdvection(bench);
  await timeStreamlines(bench);
  if (bench.wants('live particles') && !bench.options.alone)
    console.log(`\n${await timeLiveParticles(bench.folder, 1e5, 1000)}`);
}
