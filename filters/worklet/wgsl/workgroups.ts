// How a dispatch's items are shared among workgroups.
import { flatten, type Kernel, type Program } from '../ir.ts';
import { type Frame, WORKGROUP_SIZE } from './frame.ts';
import { wgslItem } from './index.ts';

type Triple = readonly [number, number, number];

export interface Shader<K extends Kernel> {
  /** Tells apart the shaders of one kernel. */
  readonly name?: string;
  text(frame: Frame, kernel: K): string;
  /** Default: `groupsInTurn`. */
  groupsFor?(shape: Triple): Triple;
}

const MAX_GROUPS_PER_AXIS = 65535;

/** Each workgroup has the next items. */
export function groupsInTurn([nx, ny, nz]: Triple, threads = WORKGROUP_SIZE): Triple {
  const groups = Math.ceil((nx * ny * nz) / threads);
  const rows = Math.ceil(groups / MAX_GROUPS_PER_AXIS);
  return [Math.ceil(groups / rows), rows, 1];
}

const inGroupsOf = (threads: number): Shader<Program> => ({
  text: (frame, program) =>
    frame.shader({
      threads,
      main: `if (item >= count) { return; }
let x = item % nx; let y = (item / nx) % ny; let z = (item / nx) / ny;
${wgslItem(frame, program)}`,
    }),
  groupsFor: (shape) => groupsInTurn(shape, threads),
});

/** Statements. A longer program needs so many registers that small workgroups fill a multiprocessor better. */
const LONG = 600;

const shaders = new WeakMap<Program, Shader<Program>>();

/** One thread for each item. */
export function shaderFor(program: Program): Shader<Program> {
  const shader = shaders.getOrInsertComputed(program, () =>
    inGroupsOf(flatten(program.body).length > LONG ? 64 : WORKGROUP_SIZE),
  );
  return shader;
}

const PATCH_WIDTH = 32;
const PATCH_HEIGHT = WORKGROUP_SIZE / PATCH_WIDTH;

const patchesOver = ([nx, ny, nz]: Triple): Triple => [Math.ceil(nx / PATCH_WIDTH), Math.ceil(ny / PATCH_HEIGHT), nz];

/** A thread finds its position without dividing, and its neighbours along y are in the same cache. */
const inPatches: Shader<Program> = {
  name: 'patches',
  text: (frame, program) =>
    frame.shader({
      main: `let x = groupId.x * ${PATCH_WIDTH}u + thread % ${PATCH_WIDTH}u;
let y = groupId.y * ${PATCH_HEIGHT}u + thread / ${PATCH_WIDTH}u; let z = groupId.z;
if (x >= nx || y >= ny) { return; }
{ let item = x + nx * (y + ny * z);
${wgslItem(frame, program)} }`,
    }),
  groupsFor: patchesOver,
};

/** For a simulation's step: patches, where few of their threads would be past the grid's walls. */
export function stepShaderFor(program: Program, shape: Triple): Shader<Program> {
  const patches = patchesOver(shape);
  const used = (shape[0] * shape[1]) / (patches[0] * patches[1] * WORKGROUP_SIZE);
  return used > 0.85 && Math.max(...patches) <= MAX_GROUPS_PER_AXIS ? inPatches : shaderFor(program);
}
