// Reads Wavefront OBJ. Points stay shared between faces, so a closed surface stays closed.
import { vertexForEachPoint } from '../../data/build/cell-specs.ts';
import type { Data, Role } from '../../data/data.ts';
import { pointsFrom } from '../../data/points.ts';
import { MAX_LENGTH, type Scope } from '../../device/scope.ts';
import { type AnyField, dataFromFile } from '../assemble/fields.ts';
import { polydataFromFile } from '../assemble/grids.ts';
import { Growing, IdLists } from '../assemble/id-lists.ts';
import { narrowest } from '../assemble/precision.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { scanNumbers } from '../files/text.ts';
import type { Reading } from '../reading.ts';

const [NEWLINE, SPACE, HASH, MINUS, SLASH, ZERO, BACKSLASH, LETTER_F] = '\n #-/0\\f'
  .split('')
  .map((text) => text.charCodeAt(0));

const LONGEST_INDEX = 32;

/** Normals or texture coordinates, which faces give for each of their corners. */
class CornerValues {
  readonly values = new Growing(Float64Array);
  /** Pairs of a point and an index into `values`. */
  readonly uses = new Growing(Uint32Array);
  /** The index that each point last had, plus one. Most corners only repeat it. */
  #latest = new Int32Array();

  use(point: number, index: number, pointCount: number): void {
    if (point >= this.#latest.length && point < pointCount) this.#latest = new Int32Array(2 * pointCount);
    if (point < pointCount && this.#latest[point] === index + 1) return;
    if (point < pointCount) this.#latest[point] = index + 1;
    this.uses.push(point);
    this.uses.push(index);
  }

  /** Undefined if the faces around a point disagree. */
  field(scope: Scope, name: string, role: Role, components: number, count: number): AnyField | undefined {
    const [values, uses] = [this.values.values, this.uses.values];
    const column = scope.zeros('float32', components * count);
    const [result, seen] = [column.write(), new Uint8Array(count)];
    for (let at = 0; at < uses.length; at += 2) {
      const point = uses[at];
      const index = uses[at + 1];
      if (3 * index >= values.length)
        throw new Error(`A face refers to number ${index + 1} of ${values.length / 3} ${name}.`);
      for (let component = 0; component < components; component++) {
        const value = Math.fround(values[3 * index + component]);
        if (seen[point] && result[components * point + component] !== value) return undefined;
        result[components * point + component] = value;
      }
      seen[point] = 1;
    }
    return { name, role, association: 'point', components, column };
  }
}

/** Moves to the next word of this statement, and tells whether there is one. */
function hasMore(cursor: Cursor): boolean {
  for (let byte; (byte = cursor.byte()) !== undefined && byte !== NEWLINE && byte !== HASH;) {
    if (byte === BACKSLASH) cursor.line();
    else if (byte > SPACE) return true;
    else cursor.at++;
  }
  return false;
}

/** From 0. In the file, 1 is the first and -1 is the latest. */
function readIndex(cursor: Cursor, count: number): number {
  if (cursor.at + LONGEST_INDEX > cursor.window.length) cursor.peek(LONGEST_INDEX);
  const { window } = cursor;
  const negative = window[cursor.at] === MINUS;
  let at = negative ? cursor.at + 1 : cursor.at;
  let value = 0;
  for (; at < window.length && window[at] >= ZERO && window[at] <= ZERO + 9; at++)
    value = 10 * value + window[at] - ZERO;
  cursor.at = at;
  const index = negative ? count - value : value - 1;
  if (value === 0 || index < 0 || index >= MAX_LENGTH)
    throw cursor.error('An index is expected, from 1 up or from -1 down.');
  return index;
}

export async function read(file: InputFile, { scope }: Reading): Promise<Data> {
  const cursor = Cursor.atText(file);
  const [positions, colours] = [new Growing(Float64Array), new Growing(Float32Array)];
  const [textures, normals] = [new CornerValues(), new CornerValues()];
  const lists = { vertices: new IdLists(), lines: new IdLists(), polygons: new IdLists() };
  const groupsOf = {
    vertices: new Growing(Uint32Array),
    lines: new Growing(Uint32Array),
    polygons: new Growing(Uint32Array),
  };
  const groups = new Map<string, number>();
  let group: string | number = '';

  const numbers = new Float64Array(7);
  const readTriple = (into: Growing<Float64Array>, least: number): number => {
    let count = 0;
    for (numbers.fill(0); count < numbers.length && hasMore(cursor); count++)
      scanNumbers(cursor, numbers, count, count + 1);
    if (count < least) throw cursor.error(`${least} numbers are expected, not ${count}.`);
    for (let at = 0; at < 3; at++) into.push(numbers[at]);
    return count;
  };
  const readUse = (corner: CornerValues, point: number): void => {
    if (cursor.byte() !== SLASH) return;
    cursor.at++;
    const byte = cursor.byte() ?? SPACE;
    if (byte !== SLASH && byte > SPACE)
      corner.use(point, readIndex(cursor, corner.values.length / 3), positions.length / 3);
  };
  const readCell = (kind: keyof typeof lists, least: number): void => {
    const list = lists[kind];
    let count = 0;
    for (; hasMore(cursor); count++) {
      const point = readIndex(cursor, positions.length / 3);
      list.add(point);
      readUse(textures, point);
      readUse(normals, point);
    }
    if (count < least) throw cursor.error(`${least} or more indices are expected, not ${count}.`);
    list.endCell();
    if (typeof group === 'string') group = groups.get(group) ?? groups.set(group, groups.size).size - 1;
    groupsOf[kind].push(group);
  };

  for (let first; (first = cursor.skipSpace()) !== undefined; cursor.seek(NEWLINE)) {
    if (first === LETTER_F && cursor.accept('f')) readCell('polygons', 3);
    else if (cursor.accept('v')) {
      if (readTriple(positions, 3) >= 6) for (let at = 3; at < 6; at++) colours.push(numbers[at]);
    } else if (cursor.accept('vn')) readTriple(normals.values, 3);
    else if (cursor.accept('vt')) readTriple(textures.values, 1);
    else if (cursor.accept('l')) readCell('lines', 2);
    else if (cursor.accept('p')) readCell('vertices', 1);
    else if (cursor.accept('g') || cursor.accept('o'))
      for (group = ''; hasMore(cursor);) group = `${group} ${cursor.word()}`.trim();
    else if (cursor.accept('cstype')) throw cursor.error('Free-form curves and surfaces are not supported.');
  }
  if (positions.length === 0) throw new Error("It has no points: no line starts with 'v'.");

  const points = pointsFrom(scope, scope.copyOf(narrowest(positions.values)));
  const cells = Object.fromEntries(Object.entries(lists).map(([kind, list]) => [kind, list.finish(scope)]));
  const grid = polydataFromFile(
    scope,
    points,
    groups.size > 0 ? cells : { vertices: vertexForEachPoint(scope, points.count) },
  );
  const fields: AnyField[] = [];
  const notes: string[] = [];
  for (const [corner, name, role, components] of [
    [normals, 'Normals', 'normals', 3],
    [textures, 'TCoords', 'textureCoordinates', 2],
  ] as const) {
    if (corner.uses.length === 0) continue;
    const field = corner.field(scope, name, role, components, points.count);
    if (field) fields.push(field);
    else notes.push(`${name} are left out, because the faces around a point give it different ones.`);
  }
  if (colours.length === positions.length)
    fields.push({ name: 'RGB', association: 'point', components: 3, column: scope.copyOf(colours.values) });
  if (groups.size > 1) {
    const column = scope.copyOf(Int32Array.from(Object.values(groupsOf).flatMap(({ values }) => [...values])));
    fields.push({ name: 'group', association: 'cell', components: 1, categorical: true, column });
    fields.push({ name: 'groupNames', association: 'dataset', components: 1, values: [...groups.keys()] });
  }
  return { ...dataFromFile(grid, fields), notes };
}
