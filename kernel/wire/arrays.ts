// A scene travels as JSON in which each typed array is a number. The arrays go beside it, as Arrow streams.
import { makeTable, tableFromIPC, tableToIPC } from 'apache-arrow';
import type { Scene } from '../../filters/scene/scene.ts';
import { fromBase64, toBase64 } from './base64.ts';
import type { StoredScene } from './view.ts';

export type SceneArray = Float32Array | Float64Array | Uint32Array | Uint8Array;
export type Arrays = Map<number, SceneArray>;

const ids = new WeakMap<object, number>();
let lastId = 0;

/** The same array always gets the same number, so equal JSON means an unchanged value. */
export function pack(value: object): { json: string; arrays: Arrays } {
  const arrays: Arrays = new Map();
  const json = JSON.stringify(value, (_key, member: unknown) => {
    if (!ArrayBuffer.isView(member)) return member;
    if (!ids.has(member)) ids.set(member, ++lastId);
    arrays.set(ids.get(member)!, member as SceneArray);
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

export const encodeArray = (values: SceneArray): Uint8Array => tableToIPC(makeTable({ values }));

/** Joins the pieces of one array. */
export function decodeArray(pieces: Uint8Array[]): SceneArray {
  const [first, ...rest] = pieces.map((piece) => tableFromIPC(piece).getChildAt(0)!);
  return first.concat(...rest).toArray() as SceneArray;
}

/** The scene as text, if that fits in `budget` characters. */
export function storeScene(scene: Scene, budget = Infinity): StoredScene | undefined {
  const { json, arrays } = pack(scene);
  const ARROW_HEADER = 400;
  const bytes = [...arrays.values()].reduce((sum, array) => sum + array.byteLength + ARROW_HEADER, 0);
  if (2 * json.length + (bytes * 4) / 3 > budget) return undefined;
  return { json, arrays: [...arrays].map(([id, array]) => [id, toBase64(encodeArray(array))]) };
}

export function restoreScene({ json, arrays }: StoredScene): Scene {
  return unpack(json, new Map(arrays.map(([id, text]) => [id, decodeArray([fromBase64(text)])]))).scene;
}
