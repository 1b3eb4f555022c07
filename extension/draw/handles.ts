// Points, lines, planes and spheres that are dragged by their knobs.
import { along, cross, dot, triple, type Triple } from '../../filters/scene/scene.ts';
import { project, type Handle, type Projection } from '../../kernel/wire/view.ts';
import { strokePath } from './axes.ts';
import type { Camera } from './camera.ts';

const COLOR = '#ff7a1a';
const KNOB_RADIUS = 6;

export interface Knob {
  position: Triple;
  /** The handle's value after a drag of the knob, in heights of the view. */
  dragged(dx: number, dy: number): Handle['value'];
}

const unit = (vector: Triple) => along([0, 0, 0], vector, 1 / Math.hypot(...vector));

function circle(centre: Triple, normal: Triple, radius: number): Triple[] {
  const u = unit(cross(normal, Math.abs(normal[0]) < 0.6 ? [1, 0, 0] : [0, 1, 0]));
  const v = cross(normal, u);
  return Array.from({ length: 49 }, (_, step) => (step * Math.PI) / 24).map((angle) =>
    along(along(centre, u, radius * Math.cos(angle)), v, radius * Math.sin(angle)),
  );
}

/** In world coordinates. */
export function shapeOf(handle: Handle, camera: Camera): { knobs: Knob[]; paths: Triple[][] } {
  const knob = (position: Triple, valueAt: (moved: Triple) => Handle['value']): Knob => ({
    position,
    dragged: (dx, dy) => valueAt(camera.dragged(position, dx, dy)),
  });
  switch (handle.kind) {
    case 'point':
      return { knobs: [knob(handle.value.position, (position) => ({ position }))], paths: [] };
    case 'line': {
      const { start, end } = handle.value;
      const knobs = [knob(start, (moved) => ({ start: moved, end })), knob(end, (moved) => ({ start, end: moved }))];
      return { knobs, paths: [[start, end]] };
    }
    case 'sphere': {
      const { center, radius } = handle.value;
      const resize = knob(along(center, camera.axes[0], radius), (moved) => ({
        center,
        radius: Math.hypot(...along(moved, center, -1)),
      }));
      const rings = [0, 1, 2].map((axis) =>
        circle(
          center,
          triple((other) => Number(other === axis)),
          radius,
        ),
      );
      return { knobs: [knob(center, (moved) => ({ center: moved, radius })), resize], paths: rings };
    }
    case 'plane': {
      const { origin } = handle.value;
      const normal = unit(handle.value.normal);
      const size = 0.16 / Math.hypot(...triple((axis) => normal[axis] * camera.scale[axis]));
      const tip = along(origin, normal, size);
      const facing = dot(normal, camera.axes[2]);
      // Seen along its normal, a plane is pushed by dragging up or down.
      const direction = Math.abs(facing) > 0.95 ? camera.axes[1] : along(normal, camera.axes[2], -facing);
      const push = knob(origin, (moved) => ({
        origin: along(origin, normal, dot(along(moved, origin, -1), direction) / dot(direction, direction)),
        normal: handle.value.normal,
      }));
      const tilt = knob(tip, (moved) => ({ origin, normal: unit(along(moved, origin, -1)) }));
      return { knobs: [push, tilt], paths: [[origin, tip], circle(origin, normal, 0.1 / camera.scale[0])] };
    }
  }
}

export function knobAt(knobs: Knob[], projection: Projection, x: number, y: number): Knob | undefined {
  return knobs.find(({ position }) => {
    const [knobX, knobY, , w] = project(projection, ...position);
    return w > 0 && Math.hypot(knobX - x, knobY - y) <= 2 * KNOB_RADIUS;
  });
}

export function paintHandle(context: CanvasRenderingContext2D, handle: Handle, camera: Camera, projection: Projection) {
  const { knobs, paths } = shapeOf(handle, camera);
  context.strokeStyle = COLOR;
  context.lineWidth = 1.5;
  for (const path of paths) {
    const points = path.map((point) => project(projection, ...point));
    if (points.every(([, , , w]) => w > 0)) strokePath(context, points);
  }
  for (const { position } of knobs) paintDot(context, position, projection, KNOB_RADIUS);
}

export function paintDot(context: CanvasRenderingContext2D, position: Triple, projection: Projection, radius: number) {
  const [x, y, , w] = project(projection, ...position);
  if (w <= 0) return;
  context.fillStyle = COLOR;
  context.strokeStyle = 'white';
  context.lineWidth = 1.5;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
}
