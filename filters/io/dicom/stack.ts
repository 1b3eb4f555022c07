// Puts frames in order, and finds the grid on which each lies where its header says.
import { IDENTITY, type Triple, triple } from '../../data/grids.ts';
import type { Scope } from '../../device/scope.ts';
import { asTriple } from '../assemble/grids.ts';
import { countsOf } from '../volume/arrays.ts';
import { imageLattice, type Lattice } from '../volume/lattice.ts';
import type { Frame } from './frames.ts';

export interface Stack {
  /** The slices of the first step, then those of the second, and so on. */
  readonly frames: readonly Frame[];
  readonly steps: number;
  readonly lattice: Lattice;
  readonly notes: string[];
}

/** Headers round positions, so a slice counts as even within this share of the gap. */
const EVEN = 0.01;

const dot = (a: Triple, b: Triple): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const distance = (a: Triple, b: Triple): number => Math.hypot(...triple((row) => a[row] - b[row]));
const byOrder = (a: Frame, b: Frame): number => a.order.map((value, at) => value - b.order[at]).find(Boolean) ?? 0;

export function stackOf(scope: Scope, given: readonly Frame[]): Stack {
  const [first] = given;
  const { orientation = IDENTITY, columns, rows } = first;
  const unlike = given.find(
    (frame) =>
      ['rows', 'columns', 'samples'].some((key) => frame[key as 'rows'] !== first[key as 'rows']) ||
      [0, 1].some((axis) => Math.abs((frame.spacing[axis] ?? 1) / (first.spacing[axis] ?? 1) - 1) > 1e-4) ||
      frame.orientation?.some((value, at) => Math.abs(value - orientation[at]) > 1e-3),
  );
  if (unlike)
    throw new Error(`'${first.name}' and '${unlike.name}' differ in size or orientation, so they make no one volume.`);

  const [across, down] = [0, 3].map((start) => asTriple(orientation.slice(start)));
  const normal = triple(
    (row) => across[(row + 1) % 3] * down[(row + 2) % 3] - across[(row + 2) % 3] * down[(row + 1) % 3],
  );
  const [rowGap = 1, columnGap = 1, sliceGap = 1] = first.spacing.map((gap) => Math.abs(gap ?? 0) || undefined);
  const scaled = (vector: Triple, length: number): Triple => triple((row) => vector[row] * length);
  const inPlane = [scaled(across, columnGap), scaled(down, rowGap)] as const;

  // Frames without positions of their own are stacked in their order.
  const unplaced =
    given.some(({ position }) => !position) ||
    given.every(({ name, position }) => name === first.name && String(position) === String(first.position));
  const placed = given
    .toSorted(byOrder)
    .map((frame, at) => {
      const shift = frame.shift ?? (unplaced ? at * sliceGap : 0);
      const position = triple((row) => ((unplaced ? first : frame).position?.[row] ?? 0) + shift * normal[row]);
      return { frame, position, height: dot(position, normal) };
    })
    .sort((a, b) => a.height - b.height);
  const slices: (typeof placed)[] = [];
  for (const entry of placed) {
    if (entry.height - (slices.at(-1)?.[0].height ?? -Infinity) > 1e-3) slices.push([]);
    slices.at(-1)!.push(entry);
  }
  const steps = slices[0].length;
  const odd = slices.find(
    (slice) => slice.length !== steps || slice.some(({ position }) => distance(position, slice[0].position) > 0.1),
  );
  if (odd) throw new Error(`Not every position has the same number of images: see '${odd.at(-1)!.frame.name}'.`);
  const ordered = slices.map((slice) => slice.map(({ frame }) => frame).sort(byOrder));
  const frames = Array.from({ length: steps }, (_, step) => ordered.map((slice) => slice[step])).flat();

  const positions = slices.map(([{ position }]) => position);
  const dimensions: Triple = [columns, rows, positions.length];
  const [origin, last] = [positions[0], positions.at(-1)!];
  const gap =
    positions.length > 1
      ? triple((row) => (last[row] - origin[row]) / (positions.length - 1))
      : scaled(normal, sliceGap);
  const even = positions.every(
    (position, at) =>
      distance(
        position,
        triple((row) => origin[row] + at * gap[row]),
      ) <=
      EVEN * Math.hypot(...gap),
  );
  const notes = steps > 1 ? [`Each position has ${steps} images, which are taken as steps.`] : [];
  if (even) return { frames, steps, notes, lattice: imageLattice(dimensions, origin, [...inPlane, gap]) };
  notes.push('The slices are unevenly spaced. Each lies where its header puts it.');
  return { frames, steps, notes, lattice: unevenLattice(scope, dimensions, positions, inPlane) };
}

function unevenLattice(
  scope: Scope,
  dimensions: Triple,
  positions: readonly Triple[],
  [across, down]: readonly [Triple, Triple],
): Lattice {
  const [origin] = positions;
  const aligned = [across[1], across[2], down[0], down[2]].every((value) => Math.abs(value) < 1e-6);
  if (aligned && positions.every(([x, y]) => Math.hypot(x - origin[0], y - origin[1]) < 1e-3)) {
    const steps = [across[0], down[1]];
    const axes = triple((axis) =>
      Array.from({ length: dimensions[axis] }, (_, at) =>
        axis < 2 ? origin[axis] + at * steps[axis] : positions[at][2],
      ),
    );
    return { kind: 'rectilinear', dimensions, axes };
  }
  return {
    kind: 'curvilinear',
    dimensions,
    async positions(slices) {
      const [nx, ny, nz] = countsOf(slices);
      const [is, js, ks] = slices.map(({ start, count, step }) =>
        Array.from({ length: count }, (_, at) => start + at * step),
      );
      const column = scope.allocate('float32', 3 * nx * ny * nz);
      const values = column.write();
      let at = 0;
      for (const k of ks) {
        for (const j of js) {
          for (const i of is)
            for (let row = 0; row < 3; row++) values[at++] = positions[k][row] + i * across[row] + j * down[row];
        }
      }
      return column;
    },
  };
}
