// Sums blocks, scans those sums in the same way, and then scans within each block.
import type { Kernel } from '../../worklet/ir.ts';
import { type Frame, WORKGROUP_SIZE } from '../../worklet/wgsl/frame.ts';
import type { Column } from '../column.ts';
import type { Scope } from '../scope.ts';
import type { Runner } from './runner.ts';

const PER_THREAD = 8;
const BLOCK = PER_THREAD * WORKGROUP_SIZE;
/** The threads' sums are scanned as a square: along each row, and then down the rows. */
const SIDE = Math.sqrt(WORKGROUP_SIZE);
const [COUNTS, SUMS] = [0, 1];

const kernelWriting = (output: number, arrays = [COUNTS, SUMS]): Kernel => ({
  arrays: arrays.map((id) => ({ id, type: 'int32', written: id === output, atomic: false })),
  uniforms: [{ type: 'u32' }],
  faults: [],
});

const kernels = { sum: kernelWriting(SUMS), scan: kernelWriting(COUNTS), scanAlone: kernelWriting(COUNTS, [COUNTS]) };

const each = (text: (k: number) => string): string => Array.from({ length: PER_THREAD }, (_, k) => text(k)).join('\n');

function shader(frame: Frame, kernel: Kernel): string {
  const plus = frame.define('plus', '(a: u32, b: u32) -> u32 { return min(a + b, 0x7fffffffu); }');
  const scanInPlace = (place: string) =>
    `var sum = 0u; for (var k = 0u; k < ${SIDE}u; k++) { let term = ${place}; ${place} = sum; sum = ${plus}(sum, term); }`;
  const start = kernel === kernels.scan ? `u32(${frame.load(SUMS, 'group')})` : '0u';
  return frame.shader({
    declarations: `var<workgroup> sums: array<array<u32, ${SIDE + 1}>, ${SIDE}>; var<workgroup> rows: array<u32, ${SIDE}>;`,
    main: `
      let last = ${frame.uniform(0)};
      let first = item * ${PER_THREAD}u;
      var own = 0u;
      ${each((k) => `let before${k} = own; own = ${plus}(own, select(0u, u32(${frame.load(COUNTS, `min(first + ${k}u, last)`)}), first + ${k}u < last));`)}
      sums[thread / ${SIDE}u][thread % ${SIDE}u] = own;
      workgroupBarrier();
      if (thread < ${SIDE}u) { ${scanInPlace('sums[thread][k]')} rows[thread] = sum; }
      workgroupBarrier();
      if (thread == 0u) { ${scanInPlace('rows[k]')} ${kernel === kernels.sum ? `if (item < count) { ${frame.store(SUMS, 'group', 'i32(sum)')} }` : ''} }
      ${
        kernel === kernels.sum
          ? ''
          : `workgroupBarrier();
            if (item >= count) { return; }
            let start = ${plus}(${start}, ${plus}(rows[thread / ${SIDE}u], sums[thread / ${SIDE}u][thread % ${SIDE}u]));
            ${each((k) => `if (first + ${k}u <= last) { ${frame.store(COUNTS, `first + ${k}u`, `i32(${plus}(start, before${k}))`)} }`)}`
      }`,
  });
}

export async function scanOnGpu(runner: Runner, counts: Column<'int32'>, scratch: Scope): Promise<void> {
  const run = (kernel: Kernel, columns: Column[]) =>
    runner.run(
      { kernel, columns, uniforms: [counts.length - 1], shape: [Math.ceil(counts.length / PER_THREAD), 1, 1] },
      shader,
    );
  if (counts.length <= BLOCK) return run(kernels.scanAlone, [counts]);
  const sums = scratch.allocate('int32', Math.ceil(counts.length / BLOCK));
  await run(kernels.sum, [counts, sums]);
  await scanOnGpu(runner, sums, scratch);
  await run(kernels.scan, [counts, sums]);
  scratch.drop(sums);
}
