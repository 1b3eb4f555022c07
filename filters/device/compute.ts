import type { Arguments, Signature, Worklet } from '../worklet/define.ts';
import type { Device, Progress } from './device.ts';
import { launchOf, type Shape } from './launch.ts';
import { Scope } from './scope.ts';
import type { DeviceName } from './settings.ts';
import { workers } from './workers/index.ts';

/** What a filter works with: a scope for its columns, and a device for its worklets. */
export class Compute extends Scope implements Progress {
  readonly device: Device;
  readonly signal?: AbortSignal;
  readonly report: (fraction: number) => void;

  constructor(device: Device, { signal, report }: Progress = {}) {
    super();
    this.device = device;
    this.signal = signal;
    this.report = report ?? (() => {});
  }

  get deviceName(): DeviceName {
    return this.device.name;
  }

  /** Runs a worklet once for each item. One that the GPU cannot run, such as one on 64-bit values, runs on workers. */
  async map<S extends Signature>(worklet: Worklet<S>, shape: Shape, args: Arguments<S>): Promise<void> {
    this.signal?.throwIfAborted();
    const launch = launchOf(worklet, shape, args);
    if (launch) await (this.device.canRun(launch) ? this.device : workers).run(launch, this);
  }

  /** The same device with a scope of its own. */
  child(): Compute {
    return new Compute(this.device, this);
  }

  finish(): Promise<void> {
    return this.device.finish();
  }
}
