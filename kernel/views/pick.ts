// What lies under a click.
import type { Data } from '../../filters/data/data.ts';
import { triple, type Mesh, type Triple } from '../../filters/scene/scene.ts';
import { withUnits } from '../display/text.ts';
import { project, type Projection } from '../wire/view.ts';
import { forEachTriangle } from './mesh.ts';

/** How near to a point or a line a click must be, in pixels. */
const REACH = 6;

export interface Hit {
  position: Triple;
  depth: number;
  /** The mesh's cell, and its point nearest to the hit. */
  cell: number;
  point: number;
}

export interface Picked extends Hit {
  rows: [name: string, value: string][];
}

export function hitOn(mesh: Mesh, x: number, y: number, projection: Projection): Hit | undefined {
  const { origin, positions, vertices = [], lines = [] } = mesh;
  // For each point: its place relative to the click, its depth and its w.
  const screen = new Float32Array((4 * positions.length) / 3);
  for (let at = 0, to = 0; at < positions.length; at += 3) {
    const seen = project(
      projection,
      origin[0] + positions[at],
      origin[1] + positions[at + 1],
      origin[2] + positions[at + 2],
    );
    screen[to++] = seen[3] > 0 ? seen[0] - x : NaN;
    screen[to++] = seen[1] - y;
    screen[to++] = seen[2];
    screen[to++] = seen[3];
  }

  let nearest: Hit | undefined;
  const consider = (ids: number[], weights: number[], cell: number) => {
    const depth = ids.reduce((sum, id, corner) => sum + weights[corner] * screen[4 * id + 2], 0);
    if (!(depth < (nearest?.depth ?? Infinity))) return;
    // Shares of a length on the screen become shares in the world.
    const shares = ids.map((id, corner) => weights[corner] / screen[4 * id + 3]);
    const total = shares.reduce((sum, share) => sum + share);
    const blend = (axis: number) => ids.reduce((sum, id, corner) => sum + shares[corner] * positions[3 * id + axis], 0);
    const position = triple((axis) => origin[axis] + blend(axis) / total);
    nearest = { position, depth, cell, point: ids[shares.indexOf(Math.max(...shares))] };
  };
  const segment = (a: number, b: number, cell: number) => {
    const [ax, ay] = [screen[4 * a], screen[4 * a + 1]];
    const [dx, dy] = [screen[4 * b] - ax, screen[4 * b + 1] - ay];
    const share = Math.min(Math.max(-(ax * dx + ay * dy) / (dx * dx + dy * dy) || 0, 0), 1);
    if (Math.hypot(ax + share * dx, ay + share * dy) <= REACH) consider([a, b], [1 - share, share], cell);
  };
  const area = (a: number, b: number) => screen[4 * a] * screen[4 * b + 1] - screen[4 * a + 1] * screen[4 * b];

  vertices.forEach((id, cell) => segment(id, id, cell));
  for (let at = 0; at < lines.length; at += 2) segment(lines[at], lines[at + 1], vertices.length + at / 2);
  forEachTriangle(mesh, (a, b, c, cell) => {
    const [u, v, w] = [area(b, c), area(c, a), area(a, b)];
    const sum = u + v + w;
    if (u / sum >= 0 && v / sum >= 0 && w / sum >= 0) consider([a, b, c], [u / sum, v / sum, w / sum], cell);
  });
  return nearest;
}

/** The stored values of every field at one point and one cell. */
export async function valuesAt(data: Data, ids: { point: number; cell?: number }): Promise<Picked['rows']> {
  const rows: Picked['rows'] = [];
  for (const field of [...data.fields, ...(data.texts ?? [])]) {
    const id = field.association === 'dataset' ? undefined : ids[field.association];
    if (id === undefined || ('role' in field && field.role === 'normals')) continue;
    const span = [id * field.components, (id + 1) * field.components] as const;
    const values = 'column' in field ? await field.column.slice(...span).read() : field.values.slice(...span);
    const show = (value: unknown) => (values instanceof Float32Array ? +(value as number).toPrecision(7) : value);
    rows.push([
      withUnits(field) + (field.association === 'cell' ? ', cell' : ''),
      Array.from<unknown, unknown>(values, show).join(', '),
    ]);
  }
  return rows;
}
