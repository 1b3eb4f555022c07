// Sums blocks, scans those sums in the same way, and then scans within each block.
import type { Kernel } from '../../worklet/ir.ts';
import { type Frame, WORKGROUP_SIZE } from '../../worklet/wgsl/frame.ts';
import type { Column } from '../column.ts';
import type { Scope } from '../scope.ts';
import type { Runner } from './runner.ts';

/** Odd, so that threads meet in no bank of workgroup memory, and as many as that memory has room for everywhere. */
const PER_THREAD = 13;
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
  const strided = (k: number) => `(first + ${k * WORKGROUP_SIZE}u + thread)`;
  const count = (k: number) =>
    `select(0u, u32(${frame.load(COUNTS, `min(${strided(k)}, last)`)}), ${strided(k)} < last)`;
  const [own, row] = [`sums[thread / ${SIDE}u][thread % ${SIDE}u]`, `rows[thread / ${SIDE}u]`];
  const isSumming = kernel === kernels.sum;
  // Neighbouring threads read and write neighbouring values, and swap them so that each scans a run of its own.
  const gather = isSumming
    ? each((k) => `own = ${plus}(own, ${count(k)});`)
    : `${each((k) => `block[${k * WORKGROUP_SIZE}u + thread] = ${count(k)};`)}
      workgroupBarrier();
      ${each((k) => `let before${k} = own; own = ${plus}(own, block[${PER_THREAD}u * thread + ${k}u]);`)}`;
  const scatter = () => `
      workgroupBarrier();
      let start = ${plus}(${start}, ${plus}(${row}, ${own}));
      ${each((k) => `block[${PER_THREAD}u * thread + ${k}u] = ${plus}(start, before${k});`)}
      workgroupBarrier();
      ${each((k) => `if (${strided(k)} <= last) { ${frame.store(COUNTS, strided(k), `i32(block[${k * WORKGROUP_SIZE}u + thread])`)} }`)}`;
  return frame.shader({
    declarations: `var<workgroup> block: array<u32, ${BLOCK}>;
      var<workgroup> sums: array<array<u32, ${SIDE + 1}>, ${SIDE}>;
      var<workgroup> rows: array<u32, ${SIDE}>;`,
    main: `
      let last = ${frame.uniform(0)};
      let first = group * ${BLOCK}u;
      if (first > last) { return; }
      var own = 0u;
      ${gather}
      ${own} = own;
      workgroupBarrier();
      if (thread < ${SIDE}u) { ${scanInPlace('sums[thread][k]')} rows[thread] = sum; }
      workgroupBarrier();
      if (thread == 0u) { ${scanInPlace('rows[k]')} ${isSumming ? frame.store(SUMS, 'group', 'i32(sum)') : ''} }
      ${isSumming ? '' : scatter()}`,
  });
}

export async function scanOnGpu(runner: Runner, counts: Column<'int32'>, scratch: Scope): Promise<void> {
  const run = (kernel: Kernel, columns: Column[]) =>
    runner.run(
      { kernel, columns, uniforms: [counts.length - 1], shape: [Math.ceil(counts.length / PER_THREAD), 1, 1] },
      { text: shader },
    );
  if (counts.length <= BLOCK) return run(kernels.scanAlone, [counts]);
  const sums = scratch.allocate('int32', Math.ceil(counts.length / BLOCK));
  await run(kernels.sum, [counts, sums]);
  await scanOnGpu(runner, sums, scratch);
  await run(kernels.scan, [counts, sums]);
  scratch.drop(sums);
}
