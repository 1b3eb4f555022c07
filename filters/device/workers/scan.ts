'use worklets';
// Sums chunks, scans those few sums, and then scans within each chunk.
import { trustedWorklet } from '../../worklet/define.ts';
import { wasmSections } from '../../worklet/wasm/index.ts';
import type { Column } from '../column.ts';
import type { Progress } from '../device.ts';
import { launchOf } from '../launch.ts';
import { MAX_LENGTH, type Scope } from '../scope.ts';
import { runOnPool } from './runner.ts';

const CHUNK = 2048;

/** Beside each sum goes a bound on its terms, which tells whether it may have wrapped. */
const sumChunks = trustedWorklet(
  { counts: 'gather', sums: 'element', chunkSize: 'constant' },
  ({ counts, sums, chunkSize }, chunk) => {
    let sum = 0;
    let bound = 0;
    for (let at = chunk * chunkSize; at < (chunk + 1) * chunkSize; at += 8) {
      for (let k = 0; k < 8; k++) {
        sum += counts[at + k];
        bound |= counts[at + k];
      }
    }
    sums[2 * chunk] = sum;
    sums[2 * chunk + 1] = bound;
  },
);

const scanChunks = trustedWorklet(
  { counts: 'scatter', starts: 'element', chunkSize: 'constant' },
  ({ counts, starts, chunkSize }, chunk) => {
    let sum = starts[2 * chunk];
    for (let at = chunk * chunkSize; at < (chunk + 1) * chunkSize; at += 8) {
      for (let k = 0; k < 8; k++) {
        const count = counts[at + k];
        counts[at + k] = sum;
        sum += count;
      }
    }
  },
);

export async function scanOnPool(counts: Column<'int32'>, scratch: Scope, progress: Progress): Promise<void> {
  await counts.storage.moveToHost();
  const chunks = Math.floor((counts.length - 1) / CHUNK);
  const sums = scratch.allocate('int32', 2 * chunks);
  if (chunks > 0)
    await runOnPool(launchOf(sumChunks, chunks, { counts, sums, chunkSize: CHUNK })!, wasmSections, progress);

  const [values, starts] = [counts.write(), sums.write()];
  let total = 0;
  for (let chunk = 0; chunk < chunks; chunk++) {
    const mayHaveWrapped = starts[2 * chunk + 1] * CHUNK > MAX_LENGTH;
    const sum = mayHaveWrapped
      ? values.subarray(chunk * CHUNK, (chunk + 1) * CHUNK).reduce((a, b) => a + b, 0)
      : starts[2 * chunk];
    starts[2 * chunk] = total;
    total += sum;
  }
  for (let at = chunks * CHUNK; at < values.length; at++) {
    const count = values[at];
    values[at] = Math.min(total, MAX_LENGTH);
    total += count;
  }

  if (chunks > 0)
    await runOnPool(launchOf(scanChunks, chunks, { counts, starts: sums, chunkSize: CHUNK })!, wasmSections, progress);
  scratch.drop(sums);
}
