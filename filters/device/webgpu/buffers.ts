import type { Commands } from './commands.ts';

/** WebGPU's flags, which Node has no globals for. */
export const Usage = { mapRead: 1, mapWrite: 2, copyFrom: 4, copyTo: 8, uniform: 64, storage: 128 } as const;

/** Undefined if the GPU has no room for it. */
export async function createBuffer({ device }: Commands, size: number, usage: number): Promise<GPUBuffer | undefined> {
  device.pushErrorScope('out-of-memory');
  const buffer = device.createBuffer({ size, usage });
  return (await device.popErrorScope()) ? undefined : buffer;
}
