// A 3D stencil in which each thread has a few items along z. It stores last, so that all its loads are under way at once.
import type { OwnAddress, Program } from '../ir.ts';
import { type Frame, WORKGROUP_SIZE } from './frame.ts';
import { wgslItem } from './index.ts';
import { MAX_GROUPS_PER_AXIS, type Shader } from './workgroups.ts';

const HEIGHT = 4;
/** More would not fit in registers. */
const MOST_OUTPUTS = 4;

function text(frame: Frame, program: Program): string {
  const outputs = program.arrays.filter(({ written }) => written);
  const eachLayer = (body: (layer: number) => string) =>
    Array.from({ length: HEIGHT }, (_, layer) => body(layer)).join('\n');
  // Past the top, a thread does its last item again.
  const atLayer = (layer: number, body: string) =>
    `{ let z = min(${HEIGHT}u * groupId.y + ${layer}u, nz - 1u); let item = place + z * nx * ny; ${body} }`;
  const storeAt = (layer: number) => (address: OwnAddress, value: string) =>
    `next${address.array.id}_${layer} = ${value};`;
  return frame.shader({
    main: `let place = groupId.x * ${WORKGROUP_SIZE}u + thread;
if (place >= nx * ny) { return; }
let y = place / nx; let x = place - y * nx;
${eachLayer((layer) => outputs.map(({ id }) => `var next${id}_${layer}: f32;`).join(' '))}
${eachLayer((layer) => atLayer(layer, wgslItem(frame, program, { store: storeAt(layer) })))}
${eachLayer((layer) => atLayer(layer, outputs.map(({ id }) => frame.store(id, 'item', `next${id}_${layer}`)).join(' ')))}`,
  });
}

export const inPillars = {
  name: 'pillars',
  text,
  groupsFor: ([nx, ny, nz]) => [Math.ceil((nx * ny) / WORKGROUP_SIZE), Math.ceil(nz / HEIGHT), 1],
} satisfies Shader<Program>;

/** For a program that sets every value of each array that it writes. */
export function suitsPillars({ arrays }: Program, shape: readonly [number, number, number]): boolean {
  const outputs = arrays.filter(({ written }) => written);
  return (
    shape[2] >= 4 * HEIGHT &&
    Math.max(...inPillars.groupsFor(shape)) <= MAX_GROUPS_PER_AXIS &&
    outputs.length <= MOST_OUTPUTS &&
    outputs.every(({ type, stride }) => type === 'float32' && stride === 1)
  );
}
