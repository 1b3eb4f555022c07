import type { Layer, Part } from '../../filters/scene/scene.ts';

const arraysOf = (part: Part | undefined) =>
  (part ? ('mesh' in part ? part.mesh : part.raster) : {}) as Record<string, unknown>;

/** Puts the arrays of `previous` in place of equal ones in `next`, so that they are not sent again. */
export function keepUnchanged(next: Layer, previous: Layer | undefined): void {
  next.parts.forEach((part, index) => {
    const [fresh, old] = [arraysOf(part), arraysOf(previous?.parts[index])];
    for (const name of Object.keys(fresh)) if (haveSameBits(fresh[name], old[name])) fresh[name] = old[name];
  });
}

function haveSameBits(a: unknown, b: unknown): boolean {
  if (!ArrayBuffer.isView(a) || !ArrayBuffer.isView(b) || a.byteLength !== b.byteLength) return false;
  const [left, right] = [a, b].map(
    ({ buffer, byteOffset, byteLength }) => new DataView(buffer, byteOffset, byteLength),
  );
  let at = 0;
  while (at + 4 <= a.byteLength && left.getInt32(at) === right.getInt32(at)) at += 4;
  while (at < a.byteLength && left.getInt8(at) === right.getInt8(at)) at++;
  return at === a.byteLength;
}
