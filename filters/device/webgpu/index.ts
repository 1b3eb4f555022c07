import { type Program, uses64Bits } from '../../worklet/ir.ts';
import { shaderFor } from '../../worklet/wgsl/workgroups.ts';
import type { Column } from '../column.ts';
import type { Device, Launch, Packing, Repeater } from '../device.ts';
import { packLaunch } from '../pack-kernel.ts';
import type { Scope } from '../scope.ts';
import { requestDevice } from './adapter.ts';
import { Commands } from './commands.ts';
import { Memory } from './memory.ts';
import { packShader } from './pack.ts';
import { repeaterOnGpu } from './repeat.ts';
import { Runner, storagesOf } from './runner.ts';
import { scanOnGpu } from './scan.ts';

const MIB = 2 ** 20;

const is32Bit = new WeakMap<Program, boolean>();

/** WGSL on one WebGPU device. */
export class Gpu implements Device {
  readonly name = 'webgpu';
  readonly outputsPerItem = 1;
  readonly description: string;
  readonly isSoftware: boolean;
  readonly commands: Commands;
  readonly memory: Memory;
  /** Whether primitives use subgroup operations. */
  hasSubgroups: boolean;
  readonly #runner: Runner;
  readonly #maxBindings: number;

  static async open(): Promise<Gpu> {
    const { device, info } = await requestDevice();
    return new Gpu(device, info);
  }

  constructor(device: GPUDevice, info: GPUAdapterInfo) {
    this.description = info.device || info.description || info.vendor;
    this.isSoftware = info.isFallbackAdapter;
    this.hasSubgroups = device.features.has('subgroups');
    this.#maxBindings = device.limits.maxStorageBuffersPerShaderStage;
    this.commands = new Commands(device);
    this.memory = new Memory(this.commands, (this.isSoftware ? 128 : 4096) * MIB);
    this.#runner = new Runner(this.commands, this.memory);
  }

  get lost(): boolean {
    return this.commands.failure !== undefined;
  }

  canRun(launch: Launch<Program>): boolean {
    const { kernel } = launch;
    if (!is32Bit.has(kernel))
      is32Bit.set(kernel, !uses64Bits(kernel) && !kernel.arrays.some(({ type }) => type.endsWith('64')));
    const bindings = storagesOf(launch).reduce(
      (sum, storage) => sum + this.memory.pageCount(storage),
      kernel.faults.length > 0 ? 1 : 0,
    );
    return is32Bit.get(kernel)! && bindings <= this.#maxBindings;
  }

  run(launch: Launch<Program>): Promise<void> {
    return this.#runner.run(launch, shaderFor(launch.kernel));
  }

  repeater(launch: Launch<Program>, sources: ReadonlyMap<number, number>): Repeater | undefined {
    return launch.kernel.faults.length > 0 ? undefined : repeaterOnGpu(this.#runner, this.commands, launch, sources);
  }

  pack(packing: Packing): Promise<void> {
    return this.#runner.run(packLaunch(packing), {
      text: (frame, kernel) => packShader(frame, kernel, this.hasSubgroups),
    });
  }

  scan(counts: Column<'int32'>, scratch: Scope): Promise<void> {
    return scanOnGpu(this.#runner, counts, scratch);
  }

  finish(): Promise<void> {
    return this.commands.finish();
  }
}
