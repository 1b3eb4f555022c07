// Runs a plan whole, in this process.
import { measureBounds } from '../data/bounds.ts';
import { columnsIn, type Data, hold, leavesOf } from '../data/data.ts';
import { cellCountOf, pointCountOf } from '../data/grids.ts';
import { type Progress, type Workload, withDevice } from '../device/choose.ts';
import { collectIfDue } from '../device/handles.ts';
import { Scope } from '../device/scope.ts';
import { setting } from '../device/settings.ts';
import { type CallPlan, mapLeaves, type Plan, type Source } from '../graph/node.ts';
import type { Parameters } from '../graph/parameters.ts';
import { type Filter, type FilterContext, isFilter, type Request } from '../graph/plugin.ts';
import { cached, remember } from './cache.ts';

export interface RunOptions {
  /** Stops the work between two dispatches. The promise then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called now and then during long work, with the stage's name and the part of its current pass that is done. */
  onProgress?: (progress: { stage: string; fraction: number }) => void;
}

type Values = Readonly<Record<string, never>>;

let ambientSignal = (): AbortSignal | undefined => undefined;

/** Supplies the signal for work that was given none. */
export function setAmbientSignal(supply: () => AbortSignal | undefined): void {
  ambientSignal = supply;
}

export const signalFor = ({ signal }: RunOptions): AbortSignal | undefined => signal ?? ambientSignal();

let ambientProgress: RunOptions['onProgress'];

/** Receives the progress of work that was given no `onProgress`. */
export function setAmbientProgress(report: RunOptions['onProgress']): void {
  ambientProgress = report;
}

export const progressOf = (
  stage: string,
  { signal = ambientSignal(), onProgress = ambientProgress }: RunOptions,
): Progress => ({
  signal,
  report: onProgress && ((fraction) => onProgress({ stage, fraction })),
});

/** Computes a plan and lends the result to `use`. */
export async function lend<T>(
  plan: Plan,
  request: Partial<Request>,
  options: RunOptions,
  use: (data: Data) => T | Promise<T>,
): Promise<T> {
  const signal = signalFor(options);
  const scope = new Scope();
  try {
    holdSources(plan, scope);
    await collectIfDue();
    return await use(await evaluate(plan, { ghosts: 0, ...request }, { ...options, signal }, scope));
  } finally {
    scope.release();
  }
}

function holdSources(plan: Plan, scope: Scope): void {
  if ('data' in plan) return void hold(plan.data, scope);
  if (!isFilter(plan.node.plugin)) plan.node.plugin.hold?.(plan.values as Values, scope);
  for (const other of [plan.input, ...plan.others.values()]) if (other && 'node' in other) holdSources(other, scope);
}

/** The result is held by `into`. */
async function evaluate(plan: Plan, request: Request, options: RunOptions, into: Scope): Promise<Data> {
  options.signal?.throwIfAborted();
  if (!('node' in plan && (plan.node.plugin as Filter).givesExterior)) request = { ...request, exterior: undefined };
  if ('data' in plan) {
    const { data, series } = plan;
    const wanted = data.times && (data.times.findLast((time) => time <= (request.time ?? -Infinity)) ?? data.times[0]);
    if (series && wanted !== data.time) return evaluate(series, request, options, into);
    hold(data, into);
    return data;
  }

  const key = JSON.stringify([plan.key, request, setting('device'), await versionsOf(plan)]);
  let data = cached(plan.node, key);
  if (data) hold(data, into);
  else remember(plan.node, key, (data = await run(plan, request, options, into)));
  return data;
}

async function versionsOf(plan: Plan | undefined): Promise<unknown> {
  if (!plan || 'data' in plan) return 0;
  const { plugin } = plan.node;
  const own = isFilter(plugin) ? 0 : await plugin.version?.(plan.values as Values);
  return [own, await versionsOf(plan.input), ...(await Promise.all([...plan.others.values()].map(versionsOf)))];
}

function run(plan: CallPlan, request: Request, options: RunOptions, into: Scope): Promise<Data> {
  const { plugin } = plan.node;
  const progress = progressOf(plugin.name, options);
  const inputAt = (time: number, holder: Scope) =>
    evaluate(plan.input!, { ...inputRequest(plugin as Filter, request, plan.values as Values), time }, options, holder);

  return attemptWithInputs(plan, request, options, async (input, parameters) => {
    const start = performance.now();
    const workload = isFilter(plugin) ? workloadOf(plugin, input!, parameters) : plugin.workload?.(parameters);
    const result = await withDevice(workload, progress, async (compute) => {
      const made = isFilter(plugin)
        ? await applyFilter(plugin, input!, { compute, parameters, request, inputAt })
        : await plugin.run({ compute, parameters, request });
      const data = {
        times: input?.times,
        time: input?.time,
        timeUnits: input?.timeUnits,
        calendar: input?.calendar,
        frame: input?.frame,
        ...made,
        device: workload ? compute.deviceName : made.device,
      };
      await measureBounds(compute, data);
      await compute.finish();
      hold(data, into);
      return data;
    });
    plan.node.milliseconds = performance.now() - start;
    return result;
  });
}

/** Computes a plan's inputs and holds them during `use`. If the GPU is lost with them, they are computed again. */
async function attemptWithInputs(
  plan: CallPlan,
  request: Request,
  options: RunOptions,
  use: (input: Data | undefined, parameters: Values) => Promise<Data>,
): Promise<Data> {
  const { plugin } = plan.node;
  for (let attempt = 0; ; attempt++) {
    const inputs = new Scope();
    try {
      const input =
        plan.input &&
        (await evaluate(plan.input, inputRequest(plugin as Filter, request, plan.values as Values), options, inputs));
      const others = new Map<unknown, Data>();
      for (const [given, other] of plan.others) {
        others.set(given, await evaluate(other, { time: request.time, ghosts: 0 }, options, inputs));
      }
      const parameters =
        others.size > 0 ? mapLeaves(plan.values, (leaf) => others.get(leaf as Source) ?? leaf) : plan.values;
      return await use(input, parameters as Values);
    } catch (error) {
      if (attempt > 0 || ![...inputs.storages].some((storage) => storage.lost)) throw error;
    } finally {
      inputs.release();
    }
  }
}

function inputRequest(filter: Filter, { time, region, ghosts }: Request, parameters: Values): Request {
  const request =
    filter.reach === 'local' && region ? { time, region, ghosts: ghosts + (filter.ghosts ?? 0) } : { time, ghosts: 0 };
  return filter.request?.(request, parameters) ?? request;
}

const lightPass = (input: Data): Workload => ({
  columns: columnsIn(input).filter(({ type }) => !type.endsWith('64')),
  nanoseconds: 2 * (pointCountOf(input.grid) + cellCountOf(input.grid)),
});

function workloadOf(filter: Filter, input: Data, parameters: Values): Workload | undefined {
  const inputs = filter.blocks === 'each' ? leavesOf(input) : [input];
  const parts = inputs.flatMap((part) =>
    filter.workload ? (filter.workload(part, parameters) ?? []) : lightPass(part),
  );
  if (parts.length === 0) return undefined;
  return {
    columns: parts.flatMap((part) => part.columns),
    nanoseconds: parts.reduce((sum, part) => sum + part.nanoseconds, 0),
    parts: parts.reduce((sum, part) => sum + (part.parts ?? 1), 0),
  };
}

async function applyFilter(filter: Filter, input: Data, context: FilterContext<Parameters>): Promise<Data> {
  const { compute } = context;
  if (input.grid.kind !== 'multiblock' || filter.blocks === 'together') {
    const work = compute.child();
    try {
      const made = await filter.run(input, { ...context, compute: work });
      hold(made, compute);
      return { axisUnits: input.axisUnits, seams: input.seams, ...made };
    } finally {
      work.release();
    }
  }
  const blocks = [];
  for (const { name, data } of input.grid.blocks) {
    blocks.push({ name, data: data && (await applyFilter(filter, data, context)) });
  }
  return { ...input, grid: { kind: 'multiblock', blocks }, notes: undefined };
}
