// Compiles kernels for the way that their columns are bound, and dispatches them.
import { byteSizeOf } from '../../worklet/element-types.ts';
import type { Kernel } from '../../worklet/ir.ts';
import { RecentlyUsed } from '../../worklet/recently-used.ts';
import { WorkletError } from '../../worklet/source.ts';
import { Frame, parameterWords } from '../../worklet/wgsl/frame.ts';
import { groupsInTurn, type Shader } from '../../worklet/wgsl/workgroups.ts';
import { GpuError, itemCount, type Launch } from '../device.ts';
import { Scope } from '../scope.ts';
import type { Storage } from '../storage.ts';
import type { Commands } from './commands.ts';
import type { Memory, Resident } from './memory.ts';

interface Compiled {
  readonly pipeline: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
  /** Making one is most of what a dispatch costs the host, and scratch tends to be where it was last time. */
  readonly bindGroups: RecentlyUsed<string, GPUBindGroup>;
}

const WORTH_STARTING = 1024;

export const storagesOf = ({ columns }: Launch): Storage[] => [...new Set(columns.map(({ storage }) => storage))];

export class Runner {
  readonly #commands: Commands;
  readonly #memory: Memory;
  readonly #compiled = new WeakMap<Kernel, Map<string, Promise<Compiled>>>();

  constructor(commands: Commands, memory: Memory) {
    this.#commands = commands;
    this.#memory = memory;
  }

  async run<K extends Kernel>(launch: Launch<K>, shader: Shader<K>): Promise<void> {
    const { kernel } = launch;
    if (kernel.faults.length === 0) return (await this.prepare(launch, shader))();
    const scope = new Scope();
    try {
      const fault = scope.zeros('int32', 1);
      (await this.prepare(launch, shader, [fault.storage]))();
      const [site] = await fault.read();
      if (site) throw new WorkletError(kernel.faults[site - 1]);
    } finally {
      scope.release();
    }
  }

  /** Gives a function that dispatches the launch, and that costs little to call again. */
  async prepare<K extends Kernel>(launch: Launch<K>, shader: Shader<K>, outputs: Storage[] = []): Promise<() => void> {
    const commands = this.#commands;
    const { kernel, columns } = launch;
    commands.assertWorking();
    const storages = storagesOf(launch);
    const { pipeline, layout, bindGroups } = await this.#compile(launch, shader, storages);
    storages.push(...outputs);
    for (const storage of storages) await this.#memory.makeCurrent(storage);
    for (const { id, written } of kernel.arrays) if (written) columns[id].storage.willWrite('gpu');
    for (const storage of outputs) storage.willWrite('gpu');

    const bind = () => {
      const parameters = commands.parameters(4 * parameterWords(kernel), (view, offset) =>
        writeParameters(launch, view, offset),
      );
      const ranges = storages.flatMap(({ gpu }) => (gpu as Resident).pages.map(({ range }) => range));
      return bindGroups.obtain(`${parameters.offset} ${ranges.map(({ name }) => name).join()}`, () =>
        commands.device.createBindGroup({
          layout,
          entries: [parameters, ...ranges].map((resource, binding) => ({ binding, resource })),
        }),
      );
    };
    const groups = shader.groupsFor?.(launch.shape) ?? groupsInTurn(launch.shape);
    let pass: GPUComputePassEncoder | undefined;
    let bindGroup: GPUBindGroup;
    return () => {
      // Parameters last until their pass is submitted.
      if (pass !== commands.pass()) bindGroup = bind();
      pass = commands.pass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindGroup);
      pass.dispatchWorkgroups(...groups);
      // A GPU that has nothing to do can work on this while the next commands are put together.
      if (itemCount(groups) >= WORTH_STARTING && commands.isIdle) commands.submit();
    };
  }

  #compile<K extends Kernel>(
    { kernel, columns }: Launch<K>,
    shader: Shader<K>,
    storages: Storage[],
  ): Promise<Compiled> {
    const storageOf = columns.map(({ storage }) => storages.indexOf(storage));
    const pageCounts = storages.map((storage) => this.#memory.pageCount(storage));
    const key = `${storageOf.join()} ${pageCounts.join()} ${shader.name}`;
    const variants = this.#compiled.getOrInsertComputed(kernel, () => new Map<string, Promise<Compiled>>());
    let compiled = variants.get(key);
    if (!compiled) {
      const frame = new Frame(kernel, { storageOf, pageCounts, wordsPerPage: this.#memory.bytesPerPage / 4 });
      variants.set(key, (compiled = createPipeline(this.#commands.device, shader.text(frame, kernel))));
    }
    return compiled;
  }
}

async function createPipeline(device: GPUDevice, code: string): Promise<Compiled> {
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code });
  try {
    const rejected = await device.popErrorScope();
    if (rejected) throw new Error(rejected.message);
    const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute: { module } });
    return { pipeline, layout: pipeline.getBindGroupLayout(0), bindGroups: new RecentlyUsed(16) };
  } catch (error) {
    throw new GpuError(`The GPU could not compile a worklet: ${(error as Error).message}`);
  }
}

function writeParameters({ kernel, columns, uniforms, shape }: Launch, view: DataView, offset: number): void {
  const integers = [
    ...shape,
    itemCount(shape),
    ...columns.map(({ byteOffset, type }) => byteOffset / byteSizeOf(type)),
  ];
  for (const [at, value] of integers.entries()) view.setInt32(offset + 4 * at, value, true);
  for (const [at, value] of uniforms.entries()) {
    view[kernel.uniforms[at].type === 'f32' ? 'setFloat32' : 'setInt32'](
      offset + 4 * (integers.length + at),
      value,
      true,
    );
  }
}
