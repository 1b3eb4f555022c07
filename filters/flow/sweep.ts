'use worklets';
// Sweeps a ring or a bar along lines. Its frame turns no more than the line makes it, so nothing twists by itself.
import { takeFields, takeTexts } from '../data/carry.ts';
import { xyz } from '../data/coordinates.ts';
import type { Data, Field } from '../data/data.ts';
import { fieldsOn, withFields } from '../data/fields.ts';
import type { CellList, PolyGrid, Triple } from '../data/grids.ts';
import { listAt } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { scanTotal } from '../device/primitives/scan.ts';
import { type Inside, trustedWorklet, uniform } from '../worklet/define.ts';
import { f32, i32 } from '../worklet/intrinsics.ts';
import { add, multiply, subtract, type Vec3, vec3 } from '../worklet/lanes.ts';
import { cross, directionOr, dot, loadVec3, storeVec3 } from '../worklet/vectors.ts';

export interface Profile {
  /** A ring has three or more, and a bar has two. */
  readonly corners: number;
  readonly radius: number;
  readonly capped: boolean;
}

/** Turns the profile as the flow turns what it carries: at half the vorticity along the line. */
export interface Twist {
  readonly vorticity: Column;
  readonly times: Column;
}

const firstEntryOf = (lines: Inside<CellList>, line: number): number =>
  lines.offsets ? i32(lines.offsets[line]) : lines.size * line;
const facesOf = ({ corners }: Profile): number => (corners === 2 ? 1 : corners);
const capOf = ({ corners, capped }: Profile): number => (capped ? corners - 2 : 0);

const turned = (u: Vec3, v: Vec3, angle: number): Vec3 =>
  add(multiply(u, Math.cos(angle)), multiply(v, Math.sin(angle)));

/** A frame is two unit vectors across the line, for each entry of its connectivity. */
const findFrames = trustedWorklet(
  {
    lines: uniform<CellList>(),
    offsets: 'gather',
    facing: uniform<Vec3>(),
    twist: uniform<Twist | undefined>(),
    profile: uniform<Profile>(),
    frames: 'scatter',
    owners: 'scatter',
    counts: 'element',
  },
  ({ lines, offsets, facing, twist, profile, frames, owners, counts }, line) => {
    const cell = listAt(lines, line);
    const [first, size] = [firstEntryOf(lines, line), i32(cell.size)];
    const along = (at: number, otherwise: Vec3) =>
      directionOr(
        subtract(loadVec3(offsets, cell.point(Math.min(at + 1, size - 1))), loadVec3(offsets, cell.point(at))),
        () => otherwise,
      );
    let ahead = vec3(0);
    for (let at = i32(0); at < size && dot(ahead, ahead) === 0; at++) ahead = along(at, ahead);
    let [side, angle] = [cross(facing, ahead), f32(0)];

    for (let at = i32(0); at < size; at++) {
      const behind = ahead;
      ahead = along(at, behind);
      const tangent = directionOr(add(behind, ahead), () => directionOr(ahead, () => vec3(1, 0, 0)));
      const projected = subtract(side, multiply(tangent, dot(side, tangent)));
      const spare = cross(Math.abs(tangent.x) < 0.7 ? vec3(1, 0, 0) : vec3(0, 1, 0), tangent);
      side = directionOr(dot(projected, projected) > 1e-6 ? projected : spare, () => spare);
      if (twist && at > 0) {
        const [from, to] = [cell.point(at - 1), cell.point(at)];
        const spin = dot(add(loadVec3(twist.vorticity, from), loadVec3(twist.vorticity, to)), behind) / 4;
        const turn = spin * f32(twist.times[to] - twist.times[from]);
        angle += isFinite(turn) ? turn : 0;
      }
      const across = twist ? turned(side, cross(tangent, side), angle) : side;
      storeVec3(frames, 2 * (first + at), across);
      storeVec3(frames, 2 * (first + at) + 1, cross(tangent, across));
      owners[first + at] = line;
    }
    counts[line] = size < 2 ? 0 : 2 * facesOf(profile) * (size - 1) + 2 * capOf(profile);
  },
);

const placeCorners = trustedWorklet(
  {
    ids: 'gather',
    offsets: 'gather',
    frames: 'gather',
    profile: uniform<Profile>(),
    swept: 'element',
    normals: 'element',
    sources: 'element',
  },
  ({ ids, offsets, frames, profile, swept, normals, sources }, i, { x: corner, y: entry }) => {
    const [u, v] = [loadVec3(frames, 2 * entry), loadVec3(frames, 2 * entry + 1)];
    const outward = turned(u, v, ((2 * Math.PI) / profile.corners) * f32(corner));
    storeVec3(swept, i, add(loadVec3(offsets, i32(ids[entry])), multiply(outward, profile.radius)));
    storeVec3(normals, i, profile.corners === 2 ? v : outward);
    sources[i] = ids[entry];
  },
);

const joinCorners = trustedWorklet(
  {
    lines: uniform<CellList>(),
    owners: 'gather',
    starts: 'gather',
    profile: uniform<Profile>(),
    firstCell: 'number',
    connectivity: 'scatter',
    sources: 'scatter',
  },
  ({ lines, owners, starts, profile, firstCell, connectivity, sources }, here, { x: corner, y: entry }) => {
    const { corners } = profile;
    const line = owners[entry];
    const [at, last] = [entry - firstEntryOf(lines, line), listAt(lines, line).size - 1];
    function emit(index: number, a: number, b: number, c: number): void {
      const triangle = starts[line] + index;
      [connectivity[3 * triangle], connectivity[3 * triangle + 1], connectivity[3 * triangle + 2]] = [a, b, c];
      sources[triangle] = firstCell + line;
    }
    const [ring, beside] = [here - corner, corner + 1 < corners ? here + 1 : here - corner];
    if (at < last && corner < facesOf(profile)) {
      emit(2 * (at * facesOf(profile) + corner), here, beside, beside + corners);
      emit(2 * (at * facesOf(profile) + corner) + 1, here, beside + corners, here + corners);
    }
    if (last < 1 || corner >= capOf(profile)) return;
    const caps = 2 * last * facesOf(profile) + 2 * corner;
    if (at === 0) emit(caps, ring, here + 2, here + 1);
    if (at === last) emit(caps + 1, ring, here + 1, here + 2);
  },
);

/** The profile's first corner starts out across both the line and `facing`. */
export async function sweep(
  compute: Compute,
  input: Data<PolyGrid>,
  profile: Profile,
  facing: Triple,
  twist?: Twist,
): Promise<Data> {
  const { points, vertices, lines = { count: 0, size: 2, connectivity: compute.allocate('uint32', 0) } } = input.grid;
  const { offsets, origin } = points;
  const entries = lines.connectivity.length;
  const [frames, owners, starts] = [
    compute.allocate('float32', 6 * entries),
    compute.allocate('int32', entries),
    compute.allocate('int32', lines.count + 1),
  ];
  await compute.map(findFrames, lines.count, {
    lines,
    offsets,
    facing: xyz(facing),
    twist,
    profile,
    frames,
    owners,
    counts: starts,
  });

  const [shape, count] = [[profile.corners, entries], profile.corners * entries];
  const [swept, normals, pointIds] = [
    compute.allocate('float32', 3 * count),
    compute.allocate('float32', 3 * count),
    compute.allocate('int32', count),
  ];
  await compute.map(placeCorners, shape, {
    ids: lines.connectivity,
    offsets,
    frames,
    profile,
    swept,
    normals,
    sources: pointIds,
  });
  const triangles = await scanTotal(compute, starts);
  const [connectivity, cellIds] = [compute.allocate('uint32', 3 * triangles), compute.allocate('int32', triangles)];
  const firstCell = vertices?.count ?? 0;
  if (triangles > 0)
    await compute.map(joinCorners, shape, {
      lines,
      owners,
      starts,
      profile,
      firstCell,
      connectivity,
      sources: cellIds,
    });

  const textsOn = (association: string) => input.texts?.filter((text) => text.association === association) ?? [];
  const carried = [
    ...(await takeFields(compute, fieldsOn(input, 'point'), pointIds)),
    ...(await takeFields(compute, fieldsOn(input, 'cell'), cellIds)),
    ...fieldsOn(input, 'dataset'),
  ];
  const normalField: Field = { name: 'Normals', association: 'point', components: 3, column: normals, role: 'normals' };
  return {
    ...input,
    grid: {
      kind: 'polydata',
      points: { count, origin, offsets: swept },
      polygons: { count: triangles, size: 3, connectivity },
    },
    fields: withFields(carried, normalField),
    texts: input.texts && [
      ...(await takeTexts(textsOn('point'), pointIds)),
      ...(await takeTexts(textsOn('cell'), cellIds)),
      ...textsOn('dataset'),
    ],
    notes: triangles > 0 ? input.notes : [...(input.notes ?? []), 'Empty: the input has no lines.'],
  };
}
