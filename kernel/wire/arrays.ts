// A scene travels as JSON in which each typed array is a number. The arrays go beside it, as Arrow streams.
import { makeTable, tableFromIPC, tableToIPC } from 'apache-arrow';
import type { Scene } from '../../filters/scene/scene.ts';
import { spareArray } from './spares.ts';
import type { StoredScene } from './view.ts';

export type SceneArray = Float32Array | Float64Array | Uint32Array | Uint8Array | Int8Array;
export type Arrays = Map<number, SceneArray>;

const ids = new WeakMap<object, number>();
let lastId = 0;

/** The same array always gets the same number, so equal JSON means an unchanged value. */
export function pack(value: object): { json: string; arrays: Arrays } {
  const arrays: Arrays = new Map();
  const json = JSON.stringify(value, (_key, member: unknown) => {
    if (!ArrayBuffer.isView(member)) return member;
    arrays.set(
      ids.getOrInsertComputed(member, () => ++lastId),
      member as SceneArray,
    );
    return { $array: ids.get(member) };
  });
  return { json, arrays };
}

/** Also gives the arrays that the scene uses. */
export function unpack(json: string, available: Arrays): { scene: Scene; arrays: Arrays } {
  const arrays: Arrays = new Map();
  const scene = JSON.parse(json, (_key, member: { $array?: number } | null) => {
    if (member?.$array === undefined) return member;
    const array = available.get(member.$array);
    if (!array) throw new Error('Part of this view is missing. Run the cell again.');
    arrays.set(member.$array, array);
    return array;
  }) as Scene;
  return { scene, arrays };
}

/** Point ids mostly lie near the one before, so they go as 16-bit steps where all fit. The first id is the column's name. */
export function encodeArray(values: SceneArray): Uint8Array {
  const steps = values instanceof Uint32Array && values.length > 0 && stepsOf(values);
  return tableToIPC(steps ? makeTable({ [values[0]]: steps }) : makeTable({ values }));
}

/** Holds the steps of an array that is not too long, until they are encoded. */
const scratch = new Int16Array(2 ** 20);

function stepsOf(ids: Uint32Array): Int16Array | undefined {
  const steps = ids.length > scratch.length ? new Int16Array(ids.length) : scratch.subarray(0, ids.length);
  for (let at = 0, last = ids[0]; at < ids.length; at++) {
    const id = ids[at];
    const step = id - last;
    if (step < -32768 || step > 32767) return undefined;
    steps[at] = step;
    last = id;
  }
  return steps;
}

/** Joins the pieces of one array. */
export function decodeArray(pieces: Uint8Array[]): SceneArray {
  const parts = pieces.map((piece) => {
    const table = tableFromIPC(piece);
    return { name: table.schema.fields[0].name, values: table.getChildAt(0)!.toArray() as SceneArray | Int16Array };
  });
  const [{ values: first }] = parts;
  if (parts.length === 1 && !(first instanceof Int16Array)) return first;
  const Type = first instanceof Int16Array ? Uint32Array : (first.constructor as Uint32ArrayConstructor);
  const joined = spareArray<Uint32Array>(
    Type,
    parts.reduce((length, { values }) => length + values.length, 0),
  );
  let start = 0;
  for (const { name, values } of parts) {
    if (values instanceof Int16Array) walk(Number(name), values, joined.subarray(start));
    else joined.set(values, start);
    start += values.length;
  }
  return joined;
}

function walk(id: number, steps: Int16Array, ids: Uint32Array): void {
  for (let at = 0; at < steps.length; at++) ids[at] = id += steps[at];
}

/** The scene as text, if that fits in `budget` characters. */
export function storeScene(scene: Scene, budget = Infinity): StoredScene | undefined {
  const { json, arrays } = pack(scene);
  // Encoding at best halves an array, so this spares the work on a scene that is far too large.
  if ([...arrays.values()].reduce((sum, array) => sum + array.byteLength, 0) / 2 > budget) return undefined;
  const encoded = [...arrays].map(([id, array]) => [id, encodeArray(array)] as const);
  const INDENTATION = 100;
  const size = encoded.reduce((sum, [, bytes]) => sum + (bytes.length * 4) / 3 + INDENTATION, 2 * json.length);
  return size > budget ? undefined : { json, arrays: encoded.map(([id, bytes]) => [id, bytes.toBase64()]) };
}

export function restoreScene({ json, arrays }: StoredScene): Scene {
  return unpack(json, new Map(arrays.map(([id, text]) => [id, decodeArray([Uint8Array.fromBase64(text)])]))).scene;
}
