'use worklets';
import type { Field } from '../data/data.ts';
import { withFields } from '../data/fields.ts';
import { cellCountOf } from '../data/grids.ts';
import { listAt } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { geometryWorkload } from '../extract/extract.ts';
import { fill, inside, partAt } from '../extract/lists.ts';
import { parameter } from '../graph/parameters.ts';
import { blockFilter } from '../graph/plugin.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { add, subtract, vec3 } from '../worklet/lanes.ts';
import { cross, directionOr, loadVec3, storeVec3 } from '../worklet/vectors.ts';
import { forEachOwned, type Owners, ownersOf } from './owners.ts';
import { oddPolygons, turnOver } from './orient.ts';
import { asSurface, cornersOf, firstPolygonOf, type Surface } from './polygons.ts';

/** Zero for vertices, lines, and polygons without area. */
async function cellNormals(compute: Compute, { grid }: Surface): Promise<Column<'float32'>> {
  const first = firstPolygonOf(grid);
  const normals = compute[first > 0 ? 'zeros' : 'allocate']('float32', 3 * cellCountOf(grid));
  const [polygons, positions] = [inside(grid.polygons!), inside(grid.points.offsets)];
  await fill(compute, normals.slice(3 * first), grid.polygons?.count ?? 0, (id) => {
    const { size, point } = listAt(polygons, id);
    const spoke = (at: number) => subtract(loadVec3(positions, point(at)), loadVec3(positions, point(0)));
    let area = cross(spoke(1), spoke(2));
    for (let at = 3; at < size; at++) area = add(area, cross(spoke(at - 1), spoke(at)));
    return directionOr(area, () => vec3(0));
  });
  return normals;
}

const addUp = trustedWorklet(
  {
    owners: uniform<Owners>(),
    polygonAt: uniform<(corner: number) => number>(),
    ofPolygons: 'gather',
    sums: 'scatter',
  },
  ({ owners, polygonAt, ofPolygons, sums }, item) => {
    forEachOwned(owners, item, (corner, point) => {
      const polygon = polygonAt(corner);
      for (let axis = 0; axis < 3; axis++) sums[3 * point + axis] += ofPolygons[3 * polygon + axis];
    });
  },
);

const toUnitLength = trustedWorklet({ sums: 'element' }, ({ sums }, point) => {
  storeVec3(
    sums,
    point,
    directionOr(loadVec3(sums, point), () => vec3(0, 0, 1)),
  );
});

/** The mean direction of the polygons around each point. Where there is none, it is +z. */
async function pointNormals(
  compute: Compute,
  { grid }: Surface,
  ofCells: Column<'float32'>,
): Promise<Column<'float32'>> {
  const { polygons, parts, pointCount } = await cornersOf(compute, grid);
  const owners = await ownersOf(compute, polygons.connectivity.as('int32'), pointCount);
  const [sums, ofPolygons] = [compute.zeros('float32', 3 * pointCount), ofCells.slice(3 * firstPolygonOf(grid))];
  await compute.map(addUp, owners.items, {
    owners,
    polygonAt: (corner) => partAt(parts, corner).owner,
    ofPolygons,
    sums,
  });
  await compute.map(toUnitLength, pointCount, { sums });
  return sums;
}

/** Works out again the normals that a surface has, and adds those that are `wanted`. */
export async function withFreshNormals(
  compute: Compute,
  surface: Surface,
  wanted?: 'point' | 'cell',
): Promise<Surface> {
  const stale = surface.fields.filter(({ role, association }) => role === 'normals' && association !== 'dataset');
  if (!surface.grid.polygons?.count || (stale.length === 0 && !wanted)) return surface;
  const ofCells = await cellNormals(compute, surface);
  const fresh: Field[] = [];
  for (const association of ['point', 'cell'] as const) {
    const name = stale.find((field) => field.association === association)?.name;
    if (name === undefined && association !== wanted) continue;
    const column = association === 'cell' ? ofCells : await pointNormals(compute, surface, ofCells);
    fresh.push({ name: name ?? 'Normals', association, components: 3, column, role: 'normals' });
  }
  return { ...surface, fields: withFields(surface.fields, ...fresh) };
}

/**
 * Adds `Normals` to a surface. They point to the side from which its polygons run anticlockwise.
 *
 * @example
 * const shaded = await read('part.stl').normals({ orient: true });
 */
export const normals = blockFilter({
  name: 'normals',
  doc: "Adds 'Normals' to a surface. They point to the side from which its polygons run anticlockwise.",
  parameters: {
    association: parameter.choice('point', 'cell')('Where they go.', { default: 'point' }),
    orient: parameter.boolean('Winds each piece of the surface as most of its polygons are wound.', { default: false }),
    flip: parameter.boolean('Turns every polygon over.', { default: false }),
  },
  reach: 'whole',
  workload: geometryWorkload(30),

  async run(given, { compute, parameters: { association, orient, flip } }) {
    let surface = await asSurface(compute, given);
    if (!surface.grid.polygons?.count)
      return { ...surface, notes: [...(surface.notes ?? []), 'No normals: there are no polygons.'] };
    if (orient || flip) {
      const corners = await cornersOf(compute, surface.grid);
      const isOdd = orient ? await oddPolygons(compute, corners) : undefined;
      const polygons = await turnOver(compute, corners, (polygon) => (isOdd ? isOdd(polygon) !== flip : flip));
      surface = { ...surface, grid: { ...surface.grid, polygons } };
    }
    return withFreshNormals(compute, surface, association);
  },
});
