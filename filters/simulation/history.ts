// The kept frames as datasets in which time is an axis.
import { imageGrid } from '../data/build/structured.ts';
import type { Data, Field } from '../data/data.ts';
import { type ImageGrid, type StructuredGrid, type Triple, triple } from '../data/grids.ts';
import type { Compute } from '../device/compute.ts';
import { copy } from '../device/primitives/copy.ts';
import { fieldOf } from './fields.ts';
import type { Moment, State } from './moment.ts';
import { pointsAlong, sampleStates } from './sampling.ts';

/** Puts the frames along one axis of `grid`. Where they are not evenly spaced, only a rectilinear grid is true to them. */
function withTime(grid: ImageGrid, axis: number, frames: readonly State[], timeScale: number): StructuredGrid {
  const [first, gap] = [frames[0].step, frames.length > 1 ? frames[1].step - frames[0].step : 1];
  const replaced = (values: Triple, value: number) => triple((at) => (at === axis ? value : values[at]));
  const dimensions = replaced(grid.dimensions, frames.length);
  if (frames.every(({ step }, at) => step === first + at * gap)) {
    const [origin, spacing] = [replaced(grid.origin, timeScale * first), replaced(grid.spacing, timeScale * gap)];
    return { ...grid, dimensions, origin, spacing };
  }
  const axes = triple((at) =>
    new Float64Array(dimensions[at]).map((_, index) =>
      at === axis ? timeScale * frames[index].step : grid.origin[at] + index * grid.spacing[at],
    ),
  );
  return { kind: 'rectilinear', dimensions, start: grid.start, axes };
}

export async function historyOf(
  compute: Compute,
  moment: Moment,
  names: readonly string[],
  timeScale: number,
): Promise<Data> {
  const { frames, stage } = moment;
  const fields: Field[] = [];
  for (const name of names) {
    let whole: Field | undefined;
    for (const [at, frame] of frames.entries()) {
      const scratch = compute.child();
      try {
        const field = await fieldOf(scratch, moment, frame, name);
        const { length } = field.column;
        whole ??= { ...field, column: compute.allocate('float32', length * frames.length) };
        await copy(scratch, field.column, whole.column.slice(at * length, (at + 1) * length));
      } finally {
        scratch.release();
      }
    }
    fields.push(whole!);
  }
  return { grid: withTime(stage.domain.grid, 2, frames, timeScale), fields };
}

export interface Cut {
  readonly path: readonly Triple[];
  readonly names: readonly string[];
  readonly timeScale: number;
  readonly standing: boolean;
}

/** Flat, x is the distance along the path and y is time. Standing, it rises from the path, with age as its height. */
export async function cutOf(
  compute: Compute,
  moment: Moment,
  { path, names, timeScale, standing }: Cut,
): Promise<Data> {
  const { frames, stage, current } = moment;
  const { points, gap } = pointsAlong(stage.domain.grid, path);
  const count = points.length * frames.length;
  const fields: Field[] = [];
  for (const name of names) {
    const rows = await sampleStates(compute, moment, frames, name, points);
    const column = compute.allocate('float32', count);
    const values = column.write();
    rows.forEach((row, at) => values.set(row, at * points.length));
    fields.push({ name, association: 'point', components: 1, column, role: fields.length ? undefined : 'scalars' });
  }
  const line = imageGrid({ dimensions: [points.length, frames.length, 1], spacing: [gap, 1, 1] });
  if (!standing) return { grid: withTime(line, 1, frames, timeScale), fields };

  const { origin } = stage.domain.grid;
  const offsets = compute.allocate('float32', 3 * count);
  const values = offsets.write();
  let next = 0;
  for (const { step } of frames) {
    for (const [x, y] of points) {
      values[next++] = x - origin[0];
      values[next++] = y - origin[1];
      values[next++] = timeScale * (current.step - step);
    }
  }
  const { dimensions, start } = line;
  return { grid: { kind: 'curvilinear', dimensions, start, points: { count, origin, offsets } }, fields };
}
