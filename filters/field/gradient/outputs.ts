'use worklets';
// What is stored of the derivatives at one point or cell.
import type { Values } from '../../worklet/define.ts';

export const OUTPUTS = {
  gradient: 'element',
  vorticity: 'element',
  divergence: 'element',
  qCriterion: 'element',
} as const;

export type Outputs<Array> = Readonly<Record<keyof typeof OUTPUTS, Array | undefined>>;

/** One component's derivatives. Unlike a vector, it can be float64. */
export interface Row {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export interface Curvature {
  /** The tangent of the latitude over the radius: how fast east and north turn along the way east. */
  readonly turning: number;
  readonly u: number;
  readonly v: number;
}

/** Within a worklet. `curvature` is for a vector on the sphere, and `isLevel` says that there is no vertical length. */
export function storeDerivatives(
  { gradient, vorticity, divergence, qCriterion }: Outputs<Values>,
  item: number,
  partials: readonly Row[],
  curvature: Curvature | undefined,
  isLevel: boolean,
): void {
  const zero = { x: 0, y: 0, z: 0 };
  const turned = (row: Row, by: number) => ({ x: row.x + by, y: row.y, z: row.z });
  const rows = curvature
    ? [
        turned(partials[0], -curvature.v * curvature.turning),
        turned(partials[1], curvature.u * curvature.turning),
        partials[2] ?? zero,
      ]
    : partials;
  for (let k = 0; k < (gradient ? partials.length : 0); k++) {
    gradient![3 * partials.length * item + 3 * k] = rows[k].x;
    gradient![3 * partials.length * item + 3 * k + 1] = rows[k].y;
    gradient![3 * partials.length * item + 3 * k + 2] = rows[k].z;
  }
  const [u, v, w] = [rows[0], rows[1], isLevel ? zero : (rows[2] ?? zero)];
  if (vorticity) {
    vorticity[3 * item] = w.y - v.z;
    vorticity[3 * item + 1] = u.z - w.x;
    vorticity[3 * item + 2] = v.x - u.y;
  }
  if (divergence) divergence[item] = u.x + v.y + w.z;
  if (qCriterion) qCriterion[item] = -0.5 * (u.x * u.x + v.y * v.y + w.z * w.z) - (u.y * v.x + u.z * w.x + v.z * w.y);
}
