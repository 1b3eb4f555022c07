'use worklets';
// Rules out most inner faces before the costly search for pairs. Each face leaves its hash at its points, by XOR, so
// the two copies of an inner face cancel, and only the points of the surface are left with anything.
import { listOf } from '../../locate/elements.ts';
import { rankOfType, shapes } from '../../data/shapes.ts';
import { type Cell, cellAt, type CellRun } from '../../data/topology.ts';
import type { Compute } from '../../device/compute.ts';
import { setBitsOf } from '../../device/primitives/compact.ts';
import { checkedTotal } from '../../device/primitives/scan.ts';
import { type Inside, trustedWorklet, uniform } from '../../worklet/define.ts';
import { atomicXor, constant, i32, popCount } from '../../worklet/intrinsics.ts';
import { scramble } from '../equal-keys.ts';
import type { Ids } from '../lists.ts';

interface Solid {
  readonly type: number;
  readonly size: number;
  readonly faces: readonly (readonly number[])[];
}

export interface Sieve {
  readonly run: CellRun;
  /** Default: all of the run's. */
  readonly cells?: Ids;
  readonly count: number;
  readonly solids: readonly Solid[];
  readonly isUniform: boolean;
}

export function sieveFor(run: CellRun, types: readonly number[], cells?: Ids): Sieve {
  const solids = types
    .filter((type) => rankOfType(type) === 3)
    .map((type) => {
      const { corners, faces } = shapes[type]!;
      return { type, size: corners.length, faces };
    });
  return {
    run,
    cells,
    count: cells?.length ?? run.count,
    solids,
    isUniform: types.length === 1 && solids.length === 1,
  };
}

/** Compiles `visit` for each type, so that its loops unroll. */
function asSolid(sieve: Inside<Sieve>, index: number, visit: (cell: Cell, solid: Solid) => void): void {
  const cell = cellAt(sieve.run, sieve.cells ? sieve.cells[index] : index);
  for (const solid of sieve.solids) if (sieve.isUniform || cell.type === constant(solid.type)) visit(cell, solid);
}

const bitsOf = (face: readonly number[]): number =>
  (1 << constant(face[0])) |
  (1 << constant(face[1])) |
  (1 << constant(face[2])) |
  (1 << constant(face[face.length - 1]));

const upToEight = (count: number, at: (index: number) => number): readonly number[] => {
  const within = (index: number) => (index < constant(count) ? at(index) : 0);
  return [within(0), within(1), within(2), within(3), within(4), within(5), within(6), within(7)];
};

const leaveHashes = trustedWorklet(
  { sieve: uniform<Sieve>(), marks: 'scatter', isCrowded: 'boolean' },
  ({ sieve, marks, isCrowded }, index) => {
    asSolid(sieve, index, (cell, { size, faces }) => {
      const ids = upToEight(size, cell.point);
      const ofPoints = upToEight(size, (corner) => scramble(scramble(ids[corner] + 1)));
      const ofFaces = upToEight(faces.length, (face) => {
        let sum = 0;
        for (const corner of faces[face]) sum += ofPoints[constant(corner)];
        return scramble(sum);
      });
      for (let corner = 0; corner < constant(size); corner++) {
        let hash = 0;
        for (const face of listOf(faces.length, (at) => at))
          if ((bitsOf(faces[face]) >> corner) & 1) hash ^= ofFaces[face];
        // If a core overwrites another's update, more faces pass the sieve and no fewer, since no part of the cells at
        // a point of the surface closes around it. Only a GPU loses so many that atomics pay.
        if (isCrowded) atomicXor(marks, ids[corner], hash);
        else marks[ids[corner]] ^= hash;
      }
    });
  },
);

/**
 * One corner may lack a mark, so losing a face would take two hashes that cancel by chance. So may a point that a quad
 * has twice, where it cancels its own hash.
 */
function passes({ point }: Cell, face: readonly number[], marked: number): boolean {
  const missing = face.length - popCount(marked & bitsOf(face));
  if (face.length === 3 || missing !== 2) return missing < 2;
  const at = (place: number) => point(constant(face[place]));
  return at(0) === at(1) || at(1) === at(2) || at(2) === at(3) || at(3) === at(0);
}

/** Eight bits for each cell. */
const findPassing = trustedWorklet(
  { sieve: uniform<Sieve>(), marks: 'gather', words: 'element' },
  ({ sieve, marks, words }, word) => {
    let bits = 0;
    for (let index = 4 * word; index < Math.min(4 * word + 4, sieve.count); index++) {
      let passing = i32(1);
      asSolid(sieve, index, (cell, { size, faces }) => {
        let marked = 0;
        for (let corner = 0; corner < constant(size); corner++)
          marked |= i32(marks[cell.point(corner)] !== 0) << corner;
        passing = 0;
        if (marked !== 0)
          for (let face = 0; face < faces.length; face++) passing |= i32(passes(cell, faces[face], marked)) << face;
      });
      bits |= passing << (8 * (index & 3));
    }
    words[word] = bits;
  },
);

/** The faces that may be external, as 8 * index + face. Both copies of a face pass alike. A flat cell is face 0. */
export async function sift(compute: Compute, sieve: Sieve, pointCount: number): Promise<Ids> {
  checkedTotal(8 * sieve.count);
  const marks = compute.zeros('int32', sieve.solids.length && pointCount);
  const isCrowded = compute.device.outputsPerItem === 1;
  await compute.map(leaveHashes, sieve.solids.length && sieve.count, { sieve, marks, isCrowded });
  const words = compute.allocate('int32', Math.ceil(sieve.count / 4));
  await compute.map(findPassing, words.length, { sieve, marks, words });
  const { indices, offsets } = await setBitsOf(compute, words);
  compute.drop(marks, words, offsets);
  return indices;
}
