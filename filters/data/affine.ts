// The one index-to-world transform of an image.
import { type ImageGrid, type Triple, triple } from './grids.ts';

/** Point (i, j, k) is at `corner + i * steps[0] + j * steps[1] + k * steps[2]`. */
export interface Affine {
  readonly corner: Triple;
  readonly steps: Triple<Triple>;
}

export function affineOf({ origin, spacing, direction, start }: ImageGrid): Affine {
  const steps = triple((axis) => triple((row) => direction[3 * row + axis] * spacing[axis]));
  return { corner: positionAt({ corner: origin, steps }, start), steps };
}

export const positionAt = ({ corner, steps }: Affine, [i, j, k]: Triple): Triple =>
  triple((row) => corner[row] + i * steps[0][row] + j * steps[1][row] + k * steps[2][row]);

const crossProduct = (a: Triple, b: Triple): Triple =>
  triple((row) => a[(row + 1) % 3] * b[(row + 2) % 3] - a[(row + 2) % 3] * b[(row + 1) % 3]);

/** Negative in a mirrored grid. */
export const cellVolumeOf = ({ steps: [a, b, c] }: Affine): number =>
  crossProduct(a, b).reduce((sum, value, row) => sum + value * c[row], 0);

/** The gradient of each index in the world: the rows of the inverse transform. */
export function indexGradientsOf(affine: Affine): Triple<Triple> {
  const volume = cellVolumeOf(affine);
  return triple((axis) => {
    const normal = crossProduct(affine.steps[(axis + 1) % 3], affine.steps[(axis + 2) % 3]);
    return triple((row) => normal[row] / volume);
  });
}
