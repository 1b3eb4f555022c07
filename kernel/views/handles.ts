import { Control, type Widget } from '../../filters/graph/control.ts';
import { finiteNumbers } from '../../filters/graph/parameters.ts';
import type { Handle } from '../wire/view.ts';

type Vector = readonly [number, number, number];
type Controls<Parts> = { readonly [Name in keyof Parts]: Control<Parts[Name]> };

function check(name: string, value: unknown): unknown {
  if (name === 'radius') {
    if (Number.isFinite(value) && (value as number) > 0) return value;
    throw new RangeError(`A handle's radius must be a positive number, not ${String(value)}.`);
  }
  const vector = finiteNumbers(value, 3);
  if (!vector) throw new TypeError(`A handle's ${name} must be [x, y, z], not ${String(value)}.`);
  if (name === 'normal' && !vector.some(Boolean)) throw new RangeError("A handle's normal must not be zero.");
  return Object.freeze(vector);
}

function handle<Parts extends object>(kind: Handle['kind'], values: Parts): Controls<Parts> {
  const parts: Record<string, Control> = {};
  const widget: Widget = { kind, parts, label: kind };
  for (const [name, value] of Object.entries(values))
    parts[name] = new Control(widget, value, (next) => check(name, next));
  return parts as Controls<Parts>;
}

/** Shapes that are dragged in a view. Each is an object of controls, which any filter takes as parameters. */
export const handles = {
  /** As in `data.slice(handles.plane([0, 0, 0]))`. */
  plane: (origin: Vector, normal: Vector = [1, 0, 0]) => handle('plane', { origin, normal }),
  line: (start: Vector, end: Vector) => handle('line', { start, end }),
  sphere: (center: Vector, radius: number) => handle('sphere', { center, radius }),
  point: (position: Vector) => handle('point', { position }),
};
