'use worklets';
// Derivatives of the shape functions. A point takes the mean of its cells' derivatives at that corner, as in VTK.
import { pointAt } from '../../data/coordinates.ts';
import type { Data } from '../../data/data.ts';
import { cellCountOf, pointCountOf, type SingleGrid } from '../../data/grids.ts';
import { assertLengths, EARTH_RADIUS } from '../../data/metric.ts';
import { rankOfType, shapes } from '../../data/shapes.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import {
  centreOf,
  combination,
  dualsOf,
  isAffine,
  listOf,
  mappingAt,
  shapeFunctions,
  sizeOf,
} from '../../locate/elements.ts';
import type { Groups } from '../../locate/groups.ts';
import { forEachCellAround, linksOf } from '../../locate/links.ts';
import { extentOf, measured, radiansAt, type Ruler, rulerOf } from '../../locate/measure.ts';
import {
  forEachElement,
  forEachPointOf,
  hasFixedShape,
  type Mesh,
  meshOf,
  type TypedCell,
  withCell,
} from '../../locate/mesh.ts';
import { isHidden, skippedCellsOf } from '../../locate/skipped.ts';
import { type Inside, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { constant, difference, f32, i32, real } from '../../worklet/intrinsics.ts';
import { add, multiply, type Vec3, vec3, vec4 } from '../../worklet/lanes.ts';
import { magnitude } from '../../worklet/vectors.ts';
import { averageOnto } from '../average.ts';
import { OUTPUTS, storeDerivatives } from './outputs.ts';
import type { Differencing, Differentiate } from './structured.ts';

interface Layout {
  readonly mesh: Mesh;
  readonly ruler: Ruler;
  /** Undefined for a result on cells. */
  readonly links?: Groups;
  readonly skipped?: Column;
  readonly isVector: boolean;
  readonly isLevel: boolean;
}

function cornerAt(cell: TypedCell, point: number): Vec3 {
  const { corners } = shapes[cell.type]!;
  let bits = i32(0);
  for (let corner = 0; corner < corners.length; corner++) {
    const [r, s, t] = corners[corner];
    bits = cell.point(corner) === point ? constant(r + 2 * s + 4 * t) : bits;
  }
  return vec3(f32(bits & 1), f32((bits >> 1) & 1), f32(bits >> 2));
}

/** Calls `use` with a cell's gradients at one of its points, or at its centre, unless it has collapsed there. */
function withGradients(
  { mesh, ruler }: Inside<Layout>,
  cell: TypedCell,
  field: { readonly values: Values; readonly components: number },
  at: { readonly point?: number; readonly isCentred: boolean; readonly y: number },
  use: (rows: Vec3[]) => void,
): void {
  const { values, components } = field;
  const { point } = at;
  const [rank, isFixed] = [rankOfType(cell.type), hasFixedShape(cell.type)];
  let [sums, weights] = [listOf(components, () => vec3(0)), f32(0)];
  forEachElement(mesh, cell, (element, which) => {
    if (!isFixed && point !== undefined) {
      let touches = false;
      forEachPointOf(mesh, cell, which, (id, _, share) => (touches ||= id === point && share === 1));
      if (!touches) return;
    }
    const isCentred = point === undefined || isAffine(element.type) || at.isCentred;
    const local = isCentred ? centreOf(element.type) : cornerAt(cell, point);
    const tangents = measured(ruler, mappingAt(element, local).tangents, at.y);
    const [duals, functions] = [dualsOf(rank, tangents), shapeFunctions(element.type, local)];
    if (!isFinite(sizeOf(add(add(duals[0], duals[1]), duals[2])))) return;
    let slopes = listOf(components, () => vec4(0));
    const first = listOf(components, (k) => values[components * cell.point(0) + k]);
    forEachPointOf(mesh, cell, which, (id, corner, share) => {
      const change = (k: number) => share * f32(difference(values[components * id + k], first[k]));
      slopes = listOf(components, (k) => add(slopes[k], multiply(functions[corner], change(k))));
    });
    const rows = listOf(components, (k) => combination(rank, duals, slopes[k]));
    if (isFixed) return use(rows);
    const weight = magnitude(extentOf(rank, tangents));
    [sums, weights] = [listOf(components, (k) => add(sums[k], multiply(rows[k], weight))), weights + weight];
  });
  if (!isFixed && weights > 0) use(listOf(components, (k) => multiply(sums[k], 1 / weights)));
}

const differentiate = trustedWorklet(
  { ...OUTPUTS, values: 'gather', own: 'gather', components: 'constant', layout: uniform<Layout>() },
  (args, i) => {
    const { values, own, components, layout } = args;
    const { mesh, ruler, links } = layout;
    let [sums, count, highest, y] = [listOf(components, () => vec3(0)), f32(0), i32(0), f32(0)];
    const addCell = (id: number, isCentred: boolean) =>
      withCell(mesh, id, (cell) => {
        const rank = rankOfType(cell.type);
        if (rank === 0) return;
        y = links ? pointAt(mesh.coordinates, i).y : meanHeight(mesh, cell);
        withGradients(layout, cell, { values, components }, { point: links && i, isCentred, y }, (rows) => {
          // Faces on the boundary of a solid know only part of the gradient, so they give way to it.
          if (rank > highest) [sums, count, highest] = [listOf(components, () => vec3(0)), 0, rank];
          if (rank === highest) [sums, count] = [listOf(components, (k) => add(sums[k], rows[k])), count + 1];
        });
      });
    if (!links) addCell(i, true);
    // An apex or a collapsed edge has no derivative of its own.
    else
      for (let attempt = i32(0); attempt < 2 && count === 0; attempt++)
        forEachCellAround(links, i, (id) => {
          if (!isHidden(layout.skipped, id)) addCell(id, attempt > 0);
        });
    const rows = listOf(components, (k) => multiply(sums[k], count > 0 ? 1 / count : NaN));
    const turning = Math.tan(radiansAt(ruler, y)) / EARTH_RADIUS;
    const curvature =
      ruler.sphere && layout.isVector
        ? { turning, u: real(own[components * i]), v: real(own[components * i + 1]) }
        : undefined;
    storeDerivatives(args, i, rows, curvature, layout.isLevel);
  },
);

function meanHeight(mesh: Inside<Mesh>, cell: TypedCell): number {
  let total = f32(0);
  for (let corner = 0; corner < (mesh.wraps ? cell.size : 0); corner++)
    total += pointAt(mesh.coordinates, cell.point(corner)).y;
  return total / f32(cell.size);
}

/** Cell data is averaged onto the points first. */
export async function onMesh(
  compute: Compute,
  data: Data<SingleGrid>,
  { association, metric, isVector }: Differencing,
): Promise<Differentiate> {
  const { grid } = data;
  assertLengths(data, 'gradient');
  const mesh = meshOf(compute, grid, 'gradient', metric.sphere);
  if (mesh.rank === 0 && cellCountOf(grid) > 0)
    throw new TypeError('gradient needs lines, surfaces or solids, and this has only vertices.');
  const layout: Layout = {
    mesh,
    ruler: rulerOf(metric, mesh.coordinates.origin),
    links: association === 'point' ? await linksOf(compute, grid) : undefined,
    skipped: await skippedCellsOf(compute, data),
    isVector,
    isLevel: metric.scales[2] === 0,
  };
  return async (own, components, outputs) => {
    const field = { name: '', association, components, column: own };
    const [{ column: values }] = association === 'cell' ? await averageOnto(compute, data, 'point', [field]) : [field];
    const count = association === 'cell' ? cellCountOf(grid) : pointCountOf(grid);
    await compute.map(differentiate, count, { ...outputs, values, own, components, layout });
  };
}
