// Writes polydata as glTF 2.0: a node for each block, with normals, colours and point fields as attributes.
import type { Data, Field } from '../../data/data.ts';
import type { PolyGrid } from '../../data/grids.ts';
import { bytesOf } from '../../worklet/element-types.ts';
import { Growing } from '../assemble/id-lists.ts';
import { asciiOf, encodeText } from '../files/bytes.ts';
import { extensionOf } from '../files/paths.ts';
import { asSurface, eachCell, segmentsOf, trianglesOf } from '../mesh/surface.ts';
import type { Saving } from '../saving.ts';

const Mode = { points: 0, lines: 1, triangles: 4 };
const [UNSIGNED_INT, FLOAT, ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER] = [5125, 5126, 34962, 34963];

class Document {
  readonly nodes: object[] = [];
  readonly meshes: object[] = [];
  readonly accessors: object[] = [];
  readonly bufferViews: object[] = [];
  readonly arrays: Uint8Array[] = [];
  byteLength = 0;

  accessor(values: Float32Array | Uint32Array, components: number, limits = {}): number {
    const isIndex = values instanceof Uint32Array;
    const view = {
      buffer: 0,
      byteOffset: this.byteLength,
      byteLength: values.byteLength,
      target: isIndex ? ELEMENT_ARRAY_BUFFER : ARRAY_BUFFER,
    };
    this.arrays.push(bytesOf(values));
    this.byteLength += values.byteLength;
    const type = components === 1 ? 'SCALAR' : `VEC${components}`;
    const bufferView = this.bufferViews.push(view) - 1;
    return (
      this.accessors.push({
        bufferView,
        componentType: isIndex ? UNSIGNED_INT : FLOAT,
        count: values.length / components,
        type,
        ...limits,
      }) - 1
    );
  }

  node(data: Data, name?: string): number {
    if (data.grid.kind !== 'multiblock') return this.nodes.push({ name, ...this.#mesh(asSurface(data, 'glTF')) }) - 1;
    const children = data.grid.blocks.flatMap((block) =>
      block.data ? this.node(block.data, block.name || undefined) : [],
    );
    return this.nodes.push({ name, children: nonEmpty(children) }) - 1;
  }

  /** Positions are float32, so a surface far from zero is moved there by its node. */
  #mesh(data: Data<PolyGrid>): object {
    const vertices = new Growing(Uint32Array);
    eachCell(data, 'vertices', (ids, start, end) => ids.subarray(start, end).forEach((id) => vertices.push(id)));
    const lists = [
      { mode: Mode.triangles, ids: trianglesOf(data) },
      { mode: Mode.lines, ids: segmentsOf(data) },
      { mode: Mode.points, ids: vertices.values },
    ].filter(({ ids }) => ids.length > 0);
    if (lists.length === 0) return {};

    const { offsets, origin, count } = data.grid.points;
    const positions = offsets.view().subarray(0, 3 * count);
    const attributes: Record<string, number> = { POSITION: this.accessor(positions, 3, limitsOf(positions)) };
    const fields: Record<string, string> = {};
    for (const field of data.fields.filter(({ association }) => association === 'point')) {
      const [meaning, values] = attributeOf(field) ?? [];
      if (!meaning || !values) continue;
      let key = meaning;
      while (key in attributes) key = `_${key}`;
      attributes[key] = this.accessor(values, field.components);
      fields[key] = field.name;
    }
    const primitives = lists.map(({ mode, ids }) => ({
      mode,
      attributes,
      indices: this.accessor(ids, 1),
      material: 0,
    }));
    return { mesh: this.meshes.push({ primitives, extras: { fields } }) - 1, translation: origin };
  }
}

const nonEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);

function limitsOf(positions: Float32Array): { min: number[]; max: number[] } {
  const [min, max] = [[...positions.subarray(0, 3)], [...positions.subarray(0, 3)]];
  for (let at = 0; at < positions.length; at++) {
    min[at % 3] = Math.min(min[at % 3], positions[at]);
    max[at % 3] = Math.max(max[at % 3], positions[at]);
  }
  if (![...min, ...max].every(Number.isFinite)) throw new Error('glTF cannot hold a position that is not finite.');
  return { min, max };
}

const linear = (share: number): number => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4);

/** glTF has no place for more than four components, or for NaN. */
function attributeOf({ name, role, components, column }: Field): [string, Float32Array] | undefined {
  const stored = column.view();
  const values = stored instanceof Float32Array ? stored : Float32Array.from(stored as Float64Array, Number);
  if (components > 4 || !values.every(Number.isFinite)) return undefined;
  if (role === 'normals') return ['NORMAL', values];
  if (role === 'textureCoordinates' && components === 2) return ['TEXCOORD_0', values];
  if (column.type === 'uint8' && components >= 3) {
    return ['COLOR_0', values.map((value, at) => (at % components === 3 ? value / 255 : linear(value / 255)))];
  }
  return [`_${name.toUpperCase().replaceAll(/\W/g, '_')}`, values];
}

export function write(path: string, data: Data, saving: Saving): Promise<void> {
  const document = new Document();
  const root = document.node(data);
  const { nodes, meshes, accessors, bufferViews, arrays, byteLength } = document;
  const binary = extensionOf(path) === '.glb';
  const json = JSON.stringify({
    asset: { version: '2.0', generator: 'Isoflux' },
    scene: 0,
    scenes: [{ nodes: [root] }],
    nodes,
    meshes: nonEmpty(meshes),
    materials: [{ doubleSided: true, pbrMetallicRoughness: { metallicFactor: 0, roughnessFactor: 0.6 } }],
    accessors: nonEmpty(accessors),
    bufferViews: nonEmpty(bufferViews),
    buffers:
      byteLength > 0 ? [{ byteLength, uri: binary ? undefined : 'data:application/octet-stream;base64,' }] : undefined,
  });
  if (!binary)
    return saving.write(path, byteLength > 0 ? [json.slice(0, -4), ...base64Of(arrays), json.slice(-4)] : [json]);

  const text = encodeText(json + ' '.repeat(-encodeText(json).length & 3));
  const size = 20 + text.length + (byteLength && 8 + byteLength);
  if (size >= 2 ** 32) throw new Error('A .glb file holds less than 4 GiB.');
  const words = (...numbers: number[]): Uint8Array => bytesOf(Uint32Array.from(numbers));
  return saving.write(path, [
    'glTF',
    words(2, size, text.length),
    'JSON',
    text,
    ...(byteLength > 0 ? [words(byteLength), 'BIN\0', ...arrays] : []),
  ]);
}

function* base64Of(arrays: readonly Uint8Array[]): Generator<string> {
  let waiting = '';
  for (const bytes of arrays) {
    for (let at = 0; at < bytes.length; at += 2 ** 20) {
      waiting += asciiOf(bytes.subarray(at, at + 2 ** 20));
      const whole = waiting.length - (waiting.length % 3);
      yield btoa(waiting.slice(0, whole));
      waiting = waiting.slice(whole);
    }
  }
  yield btoa(waiting);
}
