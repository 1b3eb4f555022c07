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

export const MAX_GROUPS_PER_AXIS = 65535;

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
