// The built-in glyphs, each of length 1 along x. An arrow and a line start at the origin, and the rest are centred on it.
import { buildPolydata } from '../data/build.ts';
import type { Data } from '../data/data.ts';
import type { Scope } from '../device/scope.ts';

export const glyphNames = ['arrow', 'cone', 'line', 'sphere', 'cube'] as const;
export type GlyphName = (typeof glyphNames)[number];

/** A closed surface around the x axis, from pairs of x and radius. The first and last radius are 0. */
function lathe(profile: readonly (readonly number[])[], sides: number) {
  const rings = profile.slice(1, -1);
  const around = Array.from({ length: sides }, (_, side) => (2 * Math.PI * (side + 0.5)) / sides);
  const points = [
    [profile[0][0], 0, 0],
    ...rings.flatMap(([x, radius]) => around.map((angle) => [x, radius * Math.cos(angle), radius * Math.sin(angle)])),
    [profile.at(-1)![0], 0, 0],
  ];
  const id = (ring: number, side: number) =>
    ring < 0 ? 0 : ring === rings.length ? points.length - 1 : 1 + ring * sides + (side % sides);
  const triangles = profile.slice(1).flatMap((_, ring) =>
    around.flatMap((_angle, side) => [
      [id(ring - 1, side), id(ring - 1, side + 1), id(ring, side + 1)],
      [id(ring - 1, side), id(ring, side + 1), id(ring, side)],
    ]),
  );
  return { points, polygons: triangles.filter((corners) => new Set(corners).size === 3) };
}

const pairs = (...numbers: number[]): number[][] => numbers.flatMap((x, at) => (at % 2 ? [] : [[x, numbers[at + 1]]]));

export function glyphNamed(scope: Scope, name: GlyphName): Data {
  if (name === 'line') return buildPolydata(scope, { points: [0, 0, 0, 1, 0, 0], lines: [[0, 1]] });
  if (name === 'arrow') return buildPolydata(scope, lathe(pairs(0, 0, 0, 0.03, 0.65, 0.03, 0.65, 0.1, 1, 0), 6));
  if (name === 'cone') return buildPolydata(scope, lathe(pairs(-0.5, 0, -0.5, 0.25, 0.5, 0), 8));
  if (name === 'cube')
    return buildPolydata(scope, lathe(pairs(-0.5, 0, -0.5, Math.SQRT1_2, 0.5, Math.SQRT1_2, 0.5, 0), 4));
  const profile = Array.from({ length: 7 }, (_, ring) => [
    -Math.cos((ring * Math.PI) / 6) / 2,
    Math.sin((ring * Math.PI) / 6) / 2,
  ]);
  const sphere = lathe(profile, 10);
  const values = Float32Array.from(sphere.points.flat(), (part) => 2 * part);
  return buildPolydata(scope, { ...sphere, pointData: { Normals: { values, components: 3, role: 'normals' } } });
}
