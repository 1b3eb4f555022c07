'use worklets';
// Central differences, one-sided at walls and beside what is blanked.
import { affineOf, indexGradientsOf } from '../../data/affine.ts';
import { xyz } from '../../data/coordinates.ts';
import type { Data } from '../../data/data.ts';
import { cellDimensionsOf, type StructuredGrid, type Triple, triple } from '../../data/grids.ts';
import { assertLengths, EARTH_RADIUS, type Metric, midpointsOf, seamOf, ticksOf } from '../../data/metric.ts';
import { floatTable } from '../../data/scalars.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { dualsOf, listOf } from '../../locate/elements.ts';
import { measured, radiansAt, type Ruler, rulerOf } from '../../locate/measure.ts';
import { shortestWay } from '../../locate/mesh.ts';
import { type Position, stencil, trustedWorklet, uniform, type Values } from '../../worklet/define.ts';
import { constant, difference, neighbor, real } from '../../worklet/intrinsics.ts';
import { subtract, type Vec3, vec3 } from '../../worklet/lanes.ts';
import { averageOnto } from '../average.ts';
import { maskOf } from '../visible.ts';
import { OUTPUTS, type Outputs, type Row, storeDerivatives } from './outputs.ts';

/** `axes` are the index axes that are differentiated along. */
type Frame = { readonly size: Triple; readonly axes: readonly number[]; readonly isLevel: boolean } & (
  | { readonly kind: 'aligned'; readonly perLength: Triple }
  | { readonly kind: 'rotated'; readonly duals: Triple<Vec3> }
  | {
      readonly kind: 'ticked';
      /** The signed length of the step before each point, and of one more after the last. */
      readonly gaps: Triple<Column>;
      readonly hasSeam: boolean;
      /** For each latitude: one over its cosine, and its tangent over the radius. */
      readonly latitudes?: Column;
    }
  | { readonly kind: 'curvilinear'; readonly ruler: Ruler }
);

const NEAR = stencil(1);

const differentiate = trustedWorklet(
  {
    ...OUTPUTS,
    values: NEAR,
    points: NEAR,
    flags: NEAR,
    aroundSeam: 'gather',
    bits: 'number',
    components: 'constant',
    isVector: 'boolean',
    frame: uniform<Frame>(),
  },
  (args, i, at: Position) => {
    const { values, points, flags, aroundSeam, bits, components, isVector, frame } = args;
    const index = [at.x, at.y, at.z];
    const beside = (array: Values, axis: number, step: number, k: number, width: number) =>
      neighbor(array, axis === 0 ? step : 0, axis === 1 ? step : 0, axis === 2 ? step : 0, k, width);

    const lines = listOf(frame.axes.length, (which) => {
      const axis = constant(frame.axes[which]);
      const wraps = frame.kind === 'ticked' && frame.hasSeam && axis === 0;
      const isWall = (step: number) => index[axis] === (step < 0 ? 0 : frame.size[axis] - 1);
      const isBlank = (step: number) => flags !== undefined && (beside(flags, axis, step, 0, 1) & bits) !== 0;
      const has = (step: number) => (wraps || !isWall(step)) && !isBlank(step);
      const end = (array: Values, step: number, k: number, width: number) =>
        isBlank(step) ? array[width * i + k] : beside(array, axis, step, k, width);
      const valueAt = (step: number, k: number) =>
        wraps && isWall(step)
          ? aroundSeam[components * (i - step * (frame.size[0] - 1)) + k]
          : end(values, step, k, components);
      const pointAt = (step: number) => vec3(end(points, step, 0, 3), end(points, step, 1, 3), end(points, step, 2, 3));
      return {
        axis,
        has,
        changes: listOf(components, (k) => real(difference(valueAt(1, k), valueAt(-1, k)))),
        span: () => subtract(pointAt(1), pointAt(-1)),
      };
    });

    type Line = (typeof lines)[number];
    const perStep = ({ has }: Line) => (has(-1) && has(1) ? 0.5 : !flags || has(-1) || has(1) ? 1 : NaN);
    const byAxis = (factorOf: (line: Line) => number): Row[] => {
      const factors = listOf(lines.length, (which) => factorOf(lines[which]));
      return listOf(components, (k) => {
        const along = (axis: number, which = 0): number =>
          which === lines.length
            ? 0
            : lines[which].axis === axis
              ? lines[which].changes[k] * factors[which]
              : along(axis, which + 1);
        return { x: along(0), y: along(1), z: along(2) };
      });
    };
    const byDuals = (dualOf: (line: Line, which: number) => Row, factorOf: (line: Line) => number): Row[] =>
      listOf(components, (k) => {
        let row = { x: real(0), y: real(0), z: real(0) };
        for (let which = 0; which < lines.length; which++) {
          const [dual, change] = [dualOf(lines[which], which), lines[which].changes[k] * factorOf(lines[which])];
          row = { x: row.x + dual.x * change, y: row.y + dual.y * change, z: row.z + dual.z * change };
        }
        return row;
      });
    const store = (rows: Row[], turning?: number) => {
      const isCurved = isVector && turning !== undefined;
      const curvature = isCurved
        ? { turning, u: real(values[components * i]), v: real(values[components * i + 1]) }
        : undefined;
      storeDerivatives(args, i, rows, curvature, frame.isLevel);
    };

    if (frame.kind === 'aligned') store(byAxis((line) => perStep(line) * frame.perLength[line.axis]));
    else if (frame.kind === 'rotated') store(byDuals(({ axis }) => frame.duals[axis], perStep));
    else if (frame.kind === 'ticked') {
      const { gaps, latitudes } = frame;
      const rows = byAxis(({ axis, has }) => {
        const [before, after] = [gaps[axis][index[axis]], gaps[axis][index[axis] + 1]];
        const length = flags ? (has(-1) ? before : 0) + (has(1) ? after : 0) : before + after;
        return (latitudes && axis === 0 ? latitudes[2 * at.y] : 1) / length;
      });
      store(rows, latitudes && latitudes[2 * at.y + 1]);
    } else {
      const { ruler } = frame;
      const spanOf = (which: number) =>
        which < lines.length ? shortestWay(ruler.sphere, lines[which].span()) : vec3(0);
      const y = points[3 * i + 1];
      const duals = dualsOf(lines.length, measured(ruler, [spanOf(0), spanOf(1), spanOf(2)], y));
      const turning = ruler.sphere ? Math.tan(radiansAt(ruler, y)) / EARTH_RADIUS : undefined;
      store(
        byDuals(
          (_, which) => duals[which],
          () => 1,
        ),
        turning,
      );
    }
  },
);

function tickedFrame(compute: Compute, ticks: Triple<Float64Array>, { sphere, scales }: Metric, type: string) {
  const seam = sphere ? seamOf(ticks[0], 360) * Math.sign(ticks[0][1] - ticks[0][0]) || 0 : 0;
  const gaps = triple((axis) => {
    const own = ticks[axis];
    const gapBefore = (at: number) => (at > 0 && at < own.length ? own[at] - own[at - 1] : axis === 0 ? seam : 0);
    return floatTable(
      compute,
      type,
      Array.from({ length: own.length + 1 }, (_, at) => gapBefore(at) * scales[axis]),
    );
  });
  const latitudes = Array.from(ticks[1]).flatMap((degrees) => {
    const radians = (degrees * Math.PI) / 180;
    // East has no meaning at a pole.
    return Math.abs(degrees) > 90 - 1e-4 ? [NaN, NaN] : [1 / Math.cos(radians), Math.tan(radians) / EARTH_RADIUS];
  });
  return { gaps, hasSeam: seam !== 0, latitudes: sphere ? floatTable(compute, type, latitudes) : undefined };
}

export type Differentiate = (values: Column, components: number, outputs: Outputs<Column>) => Promise<void>;

export interface Differencing {
  readonly association: 'point' | 'cell';
  readonly metric: Metric;
  readonly isVector: boolean;
  readonly type: 'float32' | 'float64';
}

/** Cell data is differenced between the cells' centres. */
export async function onStructured(
  compute: Compute,
  data: Data<StructuredGrid>,
  { association, metric, isVector, type }: Differencing,
): Promise<Differentiate> {
  const { grid } = data;
  const size = association === 'cell' ? cellDimensionsOf(grid) : grid.dimensions;
  const ticks = ticksOf(grid);
  // Only z can be taken as levels.
  if (!ticks || [0, 1].some((axis) => size[axis] > 1 && metric.scales[axis] === 0)) assertLengths(data, 'gradient');
  const axes = [0, 1, 2].filter((axis) => size[axis] > 1 && (!ticks || metric.scales[axis] > 0));
  const common = { size, axes, isLevel: metric.scales[2] === 0 };
  let frame: Frame;
  let points: Column | undefined;
  if (grid.kind === 'curvilinear') {
    const own = { name: '', association: 'point', components: 3, column: grid.points.offsets } as const;
    if (metric.sphere && association === 'cell')
      throw new TypeError('gradient takes point data on a curvilinear sphere. Convert it with .cellDataToPointData().');
    points =
      association === 'cell' ? (await averageOnto(compute, { grid, fields: [] }, 'cell', [own]))[0].column : own.column;
    frame = { ...common, kind: 'curvilinear', ruler: rulerOf(metric, grid.points.origin) };
  } else if (grid.kind === 'rectilinear' || metric.sphere) {
    if (!ticks) throw new TypeError('gradient takes longitude and latitude only along the axes of an image.');
    const centred = association === 'cell' ? triple((axis) => midpointsOf(ticks[axis])) : ticks;
    frame = { ...common, kind: 'ticked', ...tickedFrame(compute, centred, metric, type) };
  } else {
    const gradients = indexGradientsOf(affineOf(grid));
    const duals = triple((axis) => triple((row) => gradients[axis][row] / (metric.scales[row] || Infinity)));
    frame = ticks
      ? { ...common, kind: 'aligned', perLength: triple((axis) => duals[axis][axis]) }
      : { ...common, kind: 'rotated', duals: triple((axis) => xyz(duals[axis])) };
  }
  const { flags, bits = 0 } = (await maskOf(compute, data, association)) ?? {};
  return (values, components, outputs) =>
    compute.map(differentiate, size, {
      ...outputs,
      values,
      aroundSeam: values,
      points,
      flags,
      bits,
      components,
      isVector,
      frame,
    });
}
