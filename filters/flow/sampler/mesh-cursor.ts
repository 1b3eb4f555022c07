'use worklets';
// A place in any other grid is found by the cell locator, starting from the last cell. Its position is a multiple of a
// power of two plus a small remainder, so a tiny step counts anywhere.
import type { Triple } from '../../data/grids.ts';
import type { Column } from '../../device/column.ts';
import { forEachWeight, locate, type Locator, nowhere } from '../../locate/index.ts';
import type { Inside } from '../../worklet/define.ts';
import { i32 } from '../../worklet/intrinsics.ts';
import { vec3 } from '../../worklet/lanes.ts';
import { type Cursor, inTime, type Velocities, velocityAt } from './cursor.ts';
import { add, addScaled, lifted, magnitude, mapLanes, subtract, vector } from './precision.ts';

export interface Mesh {
  readonly kind: 'mesh';
  readonly origin: Triple;
  readonly words: number;
  readonly locator: Locator;
  /** A power of two whose multiples float32 holds exactly, throughout the grid. */
  readonly grain: number;
  /** The length of each cell's side, if it were a cube or a square. */
  readonly sizes?: Column;
}

export const MESH_WORDS = 12;

export function meshCursor({ locator, grain, sizes }: Inside<Mesh>, velocities: Inside<Velocities>): Cursor {
  const { wide } = velocities;
  const zero = vector(wide, 0, 0, 0);
  let [coarse, particle, probed] = [zero, zero, zero];
  /** The last that was in a cell. */
  let place = nowhere();
  let inside = true;

  function seek(): void {
    const found = locate(locator, lifted(false, coarse), place, lifted(false, probed));
    inside = found.cell >= 0;
    if (inside) place = found;
  }

  function commit(): void {
    const shift = mapLanes(probed, (lane) => Math.trunc(lane * (1 / grain)) * grain);
    coarse = add(coarse, shift);
    particle = probed = subtract(probed, shift);
  }

  return {
    place(position) {
      [coarse, probed] = [zero, position];
      commit();
      seek();
      return inside;
    },
    probe(velocity, step) {
      probed = addScaled(particle, velocity, step);
      seek();
    },
    isInside: () => inside,
    velocity(time, otherwise) {
      const found = inTime(velocities, time, (isSecond) => {
        let sum = zero;
        forEachWeight(locator, place, (point, weight) => {
          sum = addScaled(sum, velocityAt(isSecond ? velocities.second! : velocities.first, point, wide), weight);
        });
        return sum;
      });
      return inside ? found : otherwise;
    },
    commit,
    position: () => add(coarse, probed),
    pace: (velocity) => magnitude(velocity) / sizes![place.cell],
    forEachCorner: (visit) => forEachWeight(locator, place, visit),
    cell: () => place.cell,
    save(row) {
      row.setVector(0, coarse);
      row.setVector(3, probed);
      row.setVector(6, place.local);
      row.setWhole(9, place.cell);
      row.setWhole(10, place.at.x);
      row.setWhole(11, place.at.y);
    },
    restore(row) {
      coarse = row.vector(0);
      particle = probed = row.vector(3);
      const { x, y, z } = row.vector(6);
      place = { cell: row.whole(9), at: { x: row.whole(10), y: row.whole(11), z: i32(0) }, local: vec3(x, y, z) };
    },
  };
}
