// Opens a WebGPU device: Dawn's in Node, and the browser's own elsewhere.
import { GpuError } from '../device.ts';
import { node } from '../platform.ts';

/** Dawn stops when this is collected. */
let entryPoint: GPU | undefined;

async function loadEntryPoint(): Promise<GPU | undefined> {
  if (!node) return navigator.gpu;
  const { create } = await import('./node-dawn.ts');
  // The compiler checks users' indices itself, and the library's are in range by construction. Zeros are set where
  // they are needed.
  return create([
    'enable-dawn-features=disable_robustness,disable_workgroup_init',
    'disable-dawn-features=lazy_clear_resource_on_first_use',
  ]);
}

export async function requestDevice(): Promise<{ device: GPUDevice; info: GPUAdapterInfo }> {
  let adapter: GPUAdapter | null | undefined;
  let cause: unknown;
  try {
    entryPoint ??= await loadEntryPoint();
    adapter = await entryPoint?.requestAdapter({ powerPreference: 'high-performance' });
  } catch (error) {
    cause = error;
  }
  if (!adapter) {
    throw new GpuError("WebGPU found no adapter. Install the GPU's driver, or use configure({ device: 'auto' }).", {
      cause,
    });
  }
  const { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage } = adapter.limits;
  const device = await adapter.requestDevice({
    requiredFeatures: adapter.features.has('subgroups') ? ['subgroups'] : [],
    requiredLimits: {
      maxBufferSize,
      maxStorageBufferBindingSize,
      maxStorageBuffersPerShaderStage,
      maxComputeWorkgroupStorageSize: adapter.limits.maxComputeWorkgroupStorageSize,
    },
  });
  return { device, info: adapter.info };
}
