// 32 comparisons into a word. A subgroup reads adjacent values together, and a ballot gathers their bits.
import type { Kernel } from '../../worklet/ir.ts';
import type { Frame } from '../../worklet/wgsl/frame.ts';
import { PackArray, PackUniform } from '../pack-kernel.ts';

/** How many loads each thread has under way at once. */
const BATCH = 8;

const batch = (text: (k: number) => string): string => Array.from({ length: BATCH }, (_, k) => text(k)).join('\n');

export function packShader(frame: Frame, { arrays }: Kernel, hasSubgroups: boolean): string {
  const isFloat = arrays[PackArray.values].type === 'float32';
  // Floats are compared as ordered bits, because a GPU may flush denormals.
  const ordered = frame.define(
    'ordered',
    '(x: f32) -> i32 { let bits = bitcast<i32>(x); return bits ^ ((bits >> 31u) & 0x7fffffff); }',
  );
  const key = (value: string) => (isFloat ? `${ordered}(${value})` : value);
  const load = (index: string) => key(frame.load(PackArray.values, index));
  const isAbove = (value: string) => `(${value} >= threshold)${isFloat ? ` & (${value} <= 0x7f800000)` : ''}`;
  const noteNaN = (value: string) => (isFloat ? `metNaN |= (${value} > 0x7f800000) | (${value} < -0x7f800001);` : '');

  const byBallot = `
    for (var turn = 0u; turn < 32u; turn += ${BATCH}u) {
      ${batch((k) => {
        const [owner, bit] = [`((turn + ${k}u) * lanes + lane) >> 5u`, `(((turn + ${k}u) * lanes + lane) & 31u)`];
        return `let value${k} = ${load(`min(subgroupShuffle(first, ${owner}) + ${bit}, lastValue)`)};`;
      })}
      ${batch(
        (k) => `{
          let ballot = subgroupBallot(${isAbove(`value${k}`)});
          let ahead = i32(32u * lane) - i32((turn + ${k}u) * lanes);
          let part = select(ballot.x << u32(-ahead), ballot[(ahead >> 5u) & i32((lanes - 1u) >> 5u)], ahead >= 0);
          word |= select(0u, part, (ahead > -32) & (ahead < i32(lanes)));
          ${noteNaN(`value${k}`)}
        }`,
      )}
    }`;
  const oneByOne = `
    for (var bit = 0u; bit < 32u; bit++) {
      let value = ${load('min(first + bit, lastValue)')};
      word |= u32(${isAbove('value')}) << bit;
      ${noteNaN('value')}
    }`;

  return frame.shader({
    directives: hasSubgroups ? 'enable subgroups;' : '',
    builtins: hasSubgroups ? '@builtin(subgroup_size) lanes: u32, @builtin(subgroup_invocation_id) lane: u32' : '',
    main: `
      let rowLength = u32(${frame.uniform(PackUniform.rowLength)});
      let threshold = ${key(frame.uniform(PackUniform.threshold))};
      let lastValue = rowLength * ny - 1u;
      let own = min(item, count - 1u);
      let x = 32u * (own % nx);
      let first = (own / nx) * rowLength + x;
      var word = 0u;
      var metNaN = false;
      ${hasSubgroups ? byBallot : oneByOne}
      if (item < count) { ${frame.store(PackArray.words, 'item', 'i32(word & (0xffffffffu >> (32u - min(rowLength - x, 32u))))')} }
      if (metNaN) { ${frame.store(PackArray.metNaN, '0u', '1')} }`,
  });
}
