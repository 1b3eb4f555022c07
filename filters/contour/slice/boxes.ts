'use worklets';
// Slices a grid whose points are listed without visiting most of it. A box around every 32 points and every 32 cells,
// kept with the grid, shows which of them the knife can meet.
import type { Data } from '../../data/data.ts';
import { ghostFlagsOf } from '../../data/ghosts.ts';
import type { Points, SingleGrid } from '../../data/grids.ts';
import { cellAt, type CellRun } from '../../data/topology.ts';
import type { Column } from '../../device/column.ts';
import type { Compute } from '../../device/compute.ts';
import { wordsFor } from '../../device/primitives/pack.ts';
import type { Ids } from '../../extract/lists.ts';
import { trustedWorklet, uniform } from '../../worklet/define.ts';
import { i32 } from '../../worklet/intrinsics.ts';
import { add, maximum, minimum, multiply, subtract, vec3 } from '../../worklet/lanes.ts';
import { loadVec3, storeVec3 } from '../../worklet/vectors.ts';
import { depthOfPoint, type Probe, sideOfBox } from '../depth.ts';
import { type Marks, note } from '../marching-cubes/classify.ts';
import { forReusedGrids } from '../reused.ts';

/** Wider than any data, so that the knife is never far from a box with a NaN in it. */
const EVERYWHERE = 1e18;

/** Without `run`, for points. A box is its middle and then half its size. */
const measureBoxes = trustedWorklet(
  { run: uniform<CellRun | undefined>(), count: 'number', offsets: 'gather', boxes: 'scatter' },
  ({ run, count, offsets, boxes }, word) => {
    let [low, high, sum] = [vec3(EVERYWHERE), vec3(-EVERYWHERE), vec3(0)];
    for (let id = 32 * word; id < Math.min(32 * word + 32, count); id++) {
      const { size, point } = run ? cellAt(run, id) : { size: 1, point: () => id };
      for (let corner = 0; corner < size; corner++) {
        const position = loadVec3(offsets, point(corner));
        [low, high, sum] = [minimum(low, position), maximum(high, position), add(sum, position)];
      }
    }
    const isSound = isFinite(sum.x + sum.y + sum.z);
    storeVec3(boxes, 2 * word, isSound ? multiply(add(low, high), 0.5) : vec3(0));
    storeVec3(boxes, 2 * word + 1, isSound ? multiply(subtract(high, low), 0.5) : vec3(EVERYWHERE));
  },
);

export interface Boxes {
  readonly ofPoints: Column<'float32'>;
  readonly ofCells: Column<'float32'>;
}

const kept = forReusedGrids<Boxes>();

/** `run` and `points` are those of the grid's simple cells. */
export function boxesOf(outer: Compute, grid: SingleGrid, run: CellRun, points: Points): Promise<Boxes | undefined> {
  return kept(outer, grid, async (compute) => {
    const measure = async (count: number, cells?: CellRun) => {
      const boxes = compute.allocate('float32', 6 * wordsFor(count));
      await compute.map(measureBoxes, wordsFor(count), { run: cells, count, offsets: points.offsets, boxes });
      return boxes;
    };
    return { ofPoints: await measure(points.count), ofCells: await measure(run.count, run) };
  });
}

const [TIE, NOT_A_NUMBER] = [1, 2];

const markWords = trustedWorklet(
  { probe: uniform<Probe>(), count: 'number', boxes: 'gather', above: 'element', tied: 'element', found: 'scatter' },
  ({ probe, count, boxes, above, tied, found }, word) => {
    const side = boxes ? sideOfBox(probe, boxes, word) : 0;
    const length = Math.min(32, count - 32 * word);
    let [inside, on, faults] = [side > 0 ? ~(-2 << (length - 1)) : 0, 0, 0];
    for (let bit = side === 0 ? length - 1 : -1; bit >= 0; bit--) {
      const depth = depthOfPoint(probe, 32 * word + bit);
      [inside, on, faults] = [
        (inside << 1) | i32(depth >= 0),
        (on << 1) | i32(depth === 0),
        faults | i32(!isFinite(depth)),
      ];
    }
    above[word] = inside;
    tied[word] = on;
    note(found, i32(on !== 0) * TIE + faults * NOT_A_NUMBER);
  },
);

/** The points inside the knife, and those on it if there are any. Undefined where a point is not valid. */
export async function markByProbe(
  compute: Compute,
  input: Data,
  probe: Probe,
  boxes: Boxes | undefined,
): Promise<{ marks: Marks; tied?: Ids } | undefined> {
  if (ghostFlagsOf(input, 'point')) return undefined;
  const count = probe.offsets.length / 3;
  const [above, tied] = [compute.allocate('int32', wordsFor(count)), compute.allocate('int32', wordsFor(count))];
  const found = compute.zeros('int32', 1);
  await compute.map(markWords, above.length, { probe, count, boxes: boxes?.ofPoints, above, tied, found });
  const [bits] = await found.read();
  if (bits & NOT_A_NUMBER) return undefined;
  return { marks: { above, cellFlags: ghostFlagsOf(input, 'cell') }, tied: bits & TIE ? tied : undefined };
}
