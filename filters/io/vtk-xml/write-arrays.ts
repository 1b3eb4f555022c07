// Writes the markup and the arrays of a VTK XML file.
import { isNumeric } from '../../data/build/fields.ts';
import { bytesOf, elementTypeOf, type TypedArray } from '../../worklet/element-types.ts';
import type { AnyField } from '../assemble/fields.ts';
import { loadZlib } from '../compression/zlib.ts';
import { encodeText } from '../files/bytes.ts';
import { inParallel } from '../files/streams.ts';
import { textChunks } from '../files/text-writer.ts';
import type { SaveOptions } from '../options.ts';
import { roleNames, typeNames } from './names.ts';

type Attributes = Readonly<Record<string, string | number | undefined>>;

export interface Tag {
  readonly name: string;
  readonly attributes: Attributes;
  readonly children: readonly Tag[];
  readonly text?: string;
  readonly values?: TypedArray;
}

export const tag = (name: string, attributes: Attributes = {}, children: readonly Tag[] = []): Tag => ({
  name,
  attributes,
  children,
});

export const arrayTag = (name: string, values: TypedArray, components = 1): Tag => ({
  ...tag('DataArray', { type: typeNames[elementTypeOf(values)!], Name: name, NumberOfComponents: components }),
  values,
});

function fieldTag(field: AnyField): Tag {
  const { name, components } = field;
  const { length } = isNumeric(field) ? field.column : field.values;
  const NumberOfTuples = field.association === 'dataset' ? length / components : undefined;
  if (!isNumeric(field)) {
    if (field.values.some((text) => text.includes('\0')))
      throw new Error(`The field '${name}' has a null character, which ends a string in VTK's XML.`);
    const bytes = encodeText(field.values.map((text) => `${text}\0`).join(''));
    const values = new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    return { ...tag('Array', { type: 'String', Name: name, NumberOfComponents: components, NumberOfTuples }), values };
  }
  const array = arrayTag(name, field.column.view(), components);
  const names = Object.fromEntries(
    field.componentNames?.map((text, at) => [`ComponentName${at}`, text || undefined]) ?? [],
  );
  const units = { ...tag('InformationKey', { name: 'UNITS_LABEL', location: 'vtkDataArray' }), text: field.units };
  return {
    ...array,
    attributes: { ...array.attributes, NumberOfTuples, ...names },
    children: field.units ? [units] : [],
  };
}

/** VTK knows these arrays of curved cells by a mark, and gives them the mark's name. */
const selfMarked = ['HigherOrderDegrees', 'RationalWeights'];

export function sectionTag(name: string, fields: readonly AnyField[]): Tag {
  const marks: Record<string, string> = {};
  for (const field of fields.filter(isNumeric)) {
    if (field.role) marks[roleNames[field.role]] ??= field.name;
    if (selfMarked.includes(field.name)) marks[field.name] = field.name;
  }
  return tag(name, marks, fields.map(fieldTag));
}

function escape(text: string): string {
  if (/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u.test(text)) {
    throw new Error(`XML cannot hold the control character in ${JSON.stringify(text)}.`);
  }
  const named: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot' };
  return text.replaceAll(/[&<>"\t\n\r]/g, (character) => `&${named[character] ?? `#${character.charCodeAt(0)}`};`);
}

const BLOCK = 2 ** 18;
const header = (...numbers: number[]): Uint8Array => bytesOf(BigUint64Array.from(numbers, BigInt));

async function encode(values: TypedArray, { compress, signal }: SaveOptions): Promise<Uint8Array[]> {
  const bytes = bytesOf(values);
  if (!compress) return [header(bytes.length), bytes];
  const { deflateBlock } = await loadZlib();
  const plain = Array.from({ length: Math.ceil(bytes.length / BLOCK) }, (_, block) =>
    bytes.subarray(block * BLOCK, (block + 1) * BLOCK),
  );
  const blocks: Uint8Array[] = [];
  // A copy frees the compressor's larger buffer.
  for await (const block of inParallel(plain, 16, deflateBlock)) {
    signal?.throwIfAborted();
    blocks.push(new Uint8Array(block));
  }
  return [header(blocks.length, BLOCK, bytes.length % BLOCK), ...blocks.map(({ length }) => header(length)), ...blocks];
}

/**
 * Older VTK, as in ParaView 5.11, fails on appended data when it is linked to expat 2.6 or later, which puts off
 * parsing the tag. It does not when the tag starts here within one of VTK's reads of 4096 bytes.
 */
const APPENDED_AT = 4078;

/** A whole file. The first of `content` names its type. */
export async function* documentChunks(
  content: readonly Tag[],
  options: SaveOptions,
  version = '1.0',
): AsyncGenerator<string | Uint8Array> {
  const appended: Uint8Array[][] = [];
  let offset = 0;
  let markup = '<?xml version="1.0"?>\n';

  async function* write(
    { name, attributes, children, text, values }: Tag,
    indent: string,
  ): AsyncGenerator<string | Uint8Array> {
    const place = values && (options.ascii ? { format: 'ascii' } : { format: 'appended', offset });
    const given = Object.entries({ ...attributes, ...place }).filter(([, value]) => value !== undefined);
    markup += `${indent}<${name}${given.map(([key, value]) => ` ${key}="${escape(String(value))}"`).join('')}`;
    if (values && !options.ascii) {
      appended.push(await encode(values, options));
      for (const { length } of appended.at(-1)!) offset += length;
    }
    const inline = options.ascii ? values : undefined;
    if (!inline && children.length === 0) return void (markup += text ? `>${escape(text)}</${name}>\n` : '/>\n');
    markup += '>\n';
    if (inline) {
      yield markup;
      markup = '';
      yield* textChunks(inline, 6);
    }
    for (const child of children) yield* write(child, `${indent}  `);
    markup += `${indent}</${name}>\n`;
  }

  const compressor = options.compress ? ' compressor="vtkZLibDataCompressor"' : '';
  markup += `<VTKFile type="${content[0].name}" version="${version}" byte_order="LittleEndian" header_type="UInt64"${compressor}>\n`;
  for (const element of content) yield* write(element, '  ');
  if (appended.length === 0) return yield `${markup}</VTKFile>\n`;
  const padding = ' '.repeat((APPENDED_AT - encodeText(markup).length) & 4095);
  yield `${markup}${padding}<AppendedData encoding="raw">\n   _`;
  yield* appended.flat();
  yield '\n  </AppendedData>\n</VTKFile>\n';
}
