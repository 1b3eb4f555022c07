// Times the public API in turn with its peers, checks that they agree, and prints a table.
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { configure, Dataset, type Settings } from 'isoflux';
import { columnsIn } from '../../filters/data/data.ts';
import { hostMemory, takePeak } from '../../filters/device/arenas.ts';
import { openGpu } from '../../filters/device/choose.ts';
import { collect } from '../../filters/device/handles.ts';
import { NODE } from '../../filters/graph/parameters.ts';
import type { Timing } from './program.ts';
import { Vtk } from './vtk.ts';

export interface Options {
  readonly device: Settings['device'];
  /** A regular expression for the rows' names. */
  readonly match: string;
  readonly trials: number;
  /** Runs no peer. */
  readonly alone: boolean;
}

export interface Row<Result> {
  readonly name: string;
  /** Must vary its parameters with the trial. Trial 0 is the first call, which is reported apart. */
  ours(trial: number): PromiseLike<Result>;
  readonly peers?: Record<string, (trial: number) => Promise<Timing>>;
  /** The peers need nothing that --alone goes without, and run with it too. */
  readonly evenAlone?: boolean;
  /** What a peer's output must agree with. Default: a Dataset's point and cell counts. */
  summary?(result: Result): unknown;
  /** The relative difference that numbers in the summary may have. Default 0. */
  readonly tolerance?: number;
  /** The bytes that must be read, beyond those of the result. On a GPU the row then says how near the limit it is. */
  readonly inputBytes?: number;
}

/** Long enough for the threads of the side that ran last to stop spinning. */
const SETTLE_MILLISECONDS = 15;

/** A core that has idled, or run the other side, has cold caches. That costs more than all of a small row's work. */
const WARM_UP_MILLISECONDS = 40;

/** One side's timing of a trial. Where its calls are short, it first repeats earlier trials for a while. */
async function warmly<T extends { milliseconds: number }>(
  time: (trial: number) => Promise<T>,
  earlier: T[],
): Promise<T> {
  const isShort = earlier.some(({ milliseconds }) => milliseconds < WARM_UP_MILLISECONDS / 2);
  const until = performance.now() + WARM_UP_MILLISECONDS;
  if (isShort) for (let call = 0; performance.now() < until; call++) await time(call % earlier.length);
  return time(earlier.length);
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];
const figure = (value: number): string => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));
const mebibytes = (bytes: number | undefined): string => (bytes === undefined ? '' : (bytes / 2 ** 20).toFixed(1));
const printCells = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

/** The bytes that a dataset's arrays take now. */
export function bytesOf(dataset: Dataset): number {
  const storages = new Set(columnsIn(dataset[NODE].data).map(({ storage }) => storage));
  return [...storages].reduce(
    (sum, storage) => sum + (storage.currentOnHost || storage.currentOnGpu ? storage.byteLength : 0),
    0,
  );
}

function agree(ours: unknown, theirs: unknown, tolerance: number): boolean {
  if (typeof ours === 'number' && typeof theirs === 'number')
    return Math.abs(ours - theirs) <= tolerance * Math.abs(theirs);
  if (!Array.isArray(ours) || !Array.isArray(theirs)) return isDeepStrictEqual(ours, theirs);
  return ours.length === theirs.length && ours.every((value, at) => agree(value, theirs[at], tolerance));
}

export class Bench {
  readonly options: Options;
  /** Removed at the end. */
  readonly folder = mkdtempSync(path.join(tmpdir(), 'isoflux-bench-'));
  readonly corpus = path.resolve(
    process.env.ISOFLUX_CORPUS ?? path.join(import.meta.dirname, '../../../shared/corpus'),
  );
  #vtk?: Vtk;
  #ratios: number[] = [];
  #hasHeading = false;

  constructor(options: Options) {
    this.options = options;
  }

  static async start(options: Options): Promise<Bench> {
    const { threads } = configure({ device: options.device });
    const gpu = options.device === 'webgpu' ? await openGpu() : undefined;
    console.log(`${threads} threads of ${cpus()[0].model}, Node ${process.versions.node}, device ${options.device}`);
    if (gpu)
      console.log(`${gpu.description}${gpu.isSoftware ? ', a software adapter: these are not GPU figures' : ''}`);
    console.log(`Times are in ms, the median of ${options.trials} calls after the first. Memory is in MiB.`);
    return new Bench(options);
  }

  /** Undefined with --alone. */
  get vtk(): Vtk | undefined {
    return this.options.alone ? undefined : (this.#vtk ??= new Vtk(this.folder));
  }

  /** Whether any of these rows will run, so that its input is worth making. */
  wants(...names: string[]): boolean {
    return names.some((name) => new RegExp(this.options.match).test(name));
  }

  async suite(name: string, run: (bench: Bench) => Promise<void>): Promise<void> {
    console.log(`\n## ${name}\n`);
    [this.#ratios, this.#hasHeading] = [[], false];
    await run(this);
    const mean = Math.exp(this.#ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / this.#ratios.length);
    if (this.#ratios.length > 1)
      console.log(`\nGeometric mean ${mean.toFixed(2)}×, worst ${Math.min(...this.#ratios).toFixed(2)}×.`);
  }

  async row<Result>(row: Row<Result>): Promise<void> {
    if (!this.wants(row.name)) return;
    const peers = Object.entries(this.options.alone && !row.evenAlone ? {} : (row.peers ?? {})).map(([name, time]) => ({
      name,
      time,
      timings: [] as Timing[],
    }));
    await collect();
    const ours: Awaited<ReturnType<typeof measure>>[] = [];
    for (let trial = 0; trial <= this.options.trials; trial++) {
      ours.push(await warmly((at) => measure(row, at), ours));
      for (const { name, time, timings } of peers) {
        await sleep(SETTLE_MILLISECONDS);
        timings.push(await warmly(time, timings));
        if (agree(ours[trial].summary, timings[trial].output, row.tolerance ?? 0)) continue;
        console.error(
          `${row.name}, trial ${trial}: Isoflux gave ${JSON.stringify(ours[trial].summary)} and ${name} gave ${JSON.stringify(timings[trial].output)}.`,
        );
        process.exitCode = 1;
      }
      if (peers.length > 0) await sleep(SETTLE_MILLISECONDS);
    }

    const later = (timings: { milliseconds: number }[]) =>
      median(timings.slice(1).map(({ milliseconds }) => milliseconds));
    const [best] = peers.sort((a, b) => later(a.timings) - later(b.timings));
    const [{ milliseconds: first, peakBytes, resultBytes }] = ours;
    if (best) this.#ratios.push(later(best.timings) / later(ours));
    if (!this.#hasHeading) {
      printCells(
        'row',
        'first call',
        'Isoflux',
        'peers',
        'ratio',
        'peak memory',
        'of which result',
        "peer's peak",
        'GB/s',
      );
      printCells(...Array<string>(9).fill('---'));
    }
    this.#hasHeading = true;
    printCells(
      row.name,
      figure(first),
      figure(later(ours)),
      peers.map(({ name, timings }) => `${name} ${figure(later(timings))}`).join(', '),
      best ? `${this.#ratios.at(-1)!.toFixed(2)}×` : '',
      this.options.device === 'workers' ? mebibytes(peakBytes) : '',
      mebibytes(resultBytes),
      mebibytes(best?.timings[0].peakBytes),
      row.inputBytes === undefined ? '' : figure((row.inputBytes + (resultBytes ?? 0)) / later(ours) / 1e6),
    );
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.#vtk?.close();
    rmSync(this.folder, { recursive: true });
    return Promise.resolve();
  }
}

/** The result is dropped, as a loop or a slider would drop it. Any collection that this causes is timed. */
async function measure<Result>(row: Row<Result>, trial: number) {
  takePeak();
  const before = hostMemory().inUse;
  const start = performance.now();
  const result = await row.ours(trial);
  const milliseconds = performance.now() - start;
  const peakBytes = takePeak() - before;
  const dataset = result instanceof Dataset ? result : undefined;
  const resultBytes = dataset && bytesOf(dataset);
  const summary = row.summary ? await row.summary(result) : dataset && [dataset.pointCount, dataset.cellCount];
  return { milliseconds, peakBytes, resultBytes, summary };
}
