// Datasets as plain values, so that they can be compared with each other and with what other programs see.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { read } from 'isoflux';
import { affineOf, positionAt } from '../../filters/data/affine.ts';
import { typesOf } from '../../filters/data/build/cells.ts';
import { isStructured, polyCellKinds } from '../../filters/data/grids.ts';
import { worldPositions } from '../../filters/data/points.ts';
import { lend } from '../../filters/execute/evaluate.ts';
import { planOf } from '../../filters/graph/node.ts';
import { NODE } from '../../filters/graph/parameters.ts';
import { idsOf } from '../../filters/io/assemble/id-lists.ts';
import { save } from '../../filters/io/save.ts';
import { facesOf } from '../../filters/io/vtk/face-streams.ts';
import { python } from '../support/index.ts';

/** Lends the data of a Pipeline or a Dataset to `use`. */
export const withData = (source, use, request = {}) => lend(planOf(source[NODE]), request, {}, use);

export const withFile = (file, options, use, request) => withData(read(file, options), use, request);

export const load = (file, options = {}, request = {}) => withFile(file, options, snapshot, request);

export const saveData = (file, data, options) => save(file, { borrow: (_, use) => use(data) }, options);

/** Like `python`, in `folder`, with NumPy and the functions of a module that lies beside this file. */
export const reference = (module, folder, script, input) =>
  python(
    [
      `import os, sys, textwrap; sys.dont_write_bytecode = True`,
      `sys.path.insert(0, ${JSON.stringify(import.meta.dirname)}); os.chdir(${JSON.stringify(path.resolve(folder))})`,
      `import numpy as np; from ${module} import *`,
      `exec(textwrap.dedent(${JSON.stringify(script)}))`,
    ].join('\n'),
    input,
  );

const plain = (value) => (typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value);
const defined = (record) => Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined));

export function listsOf(cells) {
  const ids = idsOf(cells);
  return Array.from({ length: cells.count }, (_, cell) => [...ids(cell)]);
}

/** A function from a point's number to its position. */
export async function positionsOf(grid) {
  const world = grid.points && (await worldPositions(grid.points));
  if (world) return (point) => [...world.subarray(3 * point, 3 * point + 3)];
  const [nx, ny] = grid.dimensions;
  const affine = grid.kind === 'image' && affineOf(grid);
  return (point) => {
    const index = [point % nx, Math.floor(point / nx) % ny, Math.floor(point / nx / ny)];
    return affine ? positionAt(affine, index) : index.map((at, axis) => grid.axes[axis][at]);
  };
}

async function gridSnapshot(grid) {
  const { kind, dimensions, start, origin, spacing, direction } = grid;
  if (kind === 'multiblock') {
    const blocks = grid.blocks.map(async ({ name, data }) => ({ name, data: data ? await snapshot(data) : null }));
    return { kind, blocks: await Promise.all(blocks) };
  }
  const points = grid.points && [...(await worldPositions(grid.points))];
  if (isStructured(grid)) {
    const axes = grid.axes?.map((axis) => [...axis]);
    return defined({ kind, dimensions, start, origin, spacing, direction, axes, points });
  }
  if (kind === 'polydata') {
    const lists = polyCellKinds.map((cellKind) => [cellKind, grid[cellKind] ? listsOf(grid[cellKind]) : []]);
    return { kind, points, ...Object.fromEntries(lists) };
  }
  const [typeOf, faces] = [typesOf(grid), grid.polyhedra && facesOf(grid.polyhedra)];
  // A polyhedron's points have no order.
  const cells = listsOf(grid.cells).map((ids, cell) =>
    typeOf(cell) === 42 ? { type: 42, faces: faces(cell) } : { type: typeOf(cell), ids },
  );
  return { kind, points, cells };
}

/** Fields are under `point`, `cell` and `dataset`, by name. */
export async function snapshot({ grid, fields, texts = [], times, time, timeUnits, calendar, axisUnits, frame }) {
  const groups = { point: {}, cell: {}, dataset: {} };
  for (const { name, association, column, ...rest } of [...fields, ...texts]) {
    const content = column ? { type: column.type, values: Array.from(await column.read(), plain) } : { type: 'string' };
    groups[association][name] = defined({ ...rest, ...content });
  }
  return {
    ...(await gridSnapshot(grid)),
    ...groups,
    ...defined({ times, time, timeUnits, calendar, axisUnits, frame }),
  };
}

/** 0, 1, 2 and so on, each changed by `change`. */
export const ramp = (length, change = (value) => value) => Array.from({ length }, (_, at) => change(at));

/** Writes a file from text and typed arrays, and gives its path. */
export function writeParts(folder, name, ...parts) {
  const bytes = parts
    .flat()
    .map((part) =>
      typeof part === 'string' ? Buffer.from(part) : Buffer.from(part.buffer, part.byteOffset, part.byteLength),
    );
  writeFileSync(path.join(folder, name), Buffer.concat(bytes));
  return path.join(folder, name);
}
