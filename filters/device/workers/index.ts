import type { Arguments, Signature, Worklet } from '../../worklet/define.ts';
import { wasmSections } from '../../worklet/wasm/index.ts';
import type { Device } from '../device.ts';
import { launchOf, type Shape } from '../launch.ts';
import { packLaunch } from '../pack-kernel.ts';
import { packSections } from './pack.ts';
import { runOnPool, runSlice } from './runner.ts';
import { scanOnPool } from './scan.ts';

/** WebAssembly with SIMD, on every core. */
export const workers: Device = {
  name: 'workers',
  outputsPerItem: 512,
  canRun: () => true,
  run: (launch, progress) => runOnPool(launch, wasmSections, progress),
  pack: (packing, progress) => runOnPool(packLaunch(packing), packSections, progress),
  scan: scanOnPool,
  finish: () => Promise.resolve(),
};

/** Runs a worklet to its end without pausing. Its columns must be on the host. */
export function mapOnHost<S extends Signature>(worklet: Worklet<S>, shape: Shape, args: Arguments<S>): void {
  const launch = launchOf(worklet, shape, args);
  if (launch) runSlice(launch, wasmSections);
}
