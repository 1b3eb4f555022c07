// Reads <DataArray> elements in any encoding.
import { UNNAMED } from '../../data/build/fields.ts';
import type { Association, Role } from '../../data/data.ts';
import type { Triple } from '../../data/grids.ts';
import type { Column } from '../../device/column.ts';
import { byteSizeOf, type ElementType } from '../../worklet/element-types.ts';
import type { AnyField } from '../assemble/fields.ts';
import { unreadColumn } from '../assemble/outline.ts';
import { readBinary, readBinaryIds, readBits } from '../files/binary.ts';
import { decodeText } from '../files/bytes.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';
import { type ByteStream, DecodedStream } from '../files/streams.ts';
import { countWords, parseCount, readText } from '../files/text.ts';
import type { Reading } from '../reading.ts';
import type { StoredArray } from '../volume/arrays.ts';
import { readSlab } from '../volume/streamed.ts';
import { productOf } from '../volume/strides.ts';
import type { Variable } from '../volume/volume.ts';
import { base64Chunks } from './base64.ts';
import { compressors, type Encoding, openPayload } from './blocks.ts';
import { childOf, childrenOf, choose, type Element, isArrayElement, required } from './document.ts';
import { inverse, roleNames, sectionNames, typeNames } from './names.ts';

type StoredType = ElementType | 'bit' | 'string';

const storedTypes: Record<string, StoredType> = { ...inverse(typeNames), Bit: 'bit', String: 'string' };

export const componentsOf = ({ attributes }: Element): number =>
  parseCount('NumberOfComponents', attributes.NumberOfComponents || '1');

function heldTypeOf(array: Element): ElementType {
  const stored = choose(storedTypes, array, 'type');
  return stored === 'bit' || stored === 'string' ? 'uint8' : stored;
}

const formatOf = (array: Element): string =>
  choose({ ascii: 'ascii', binary: 'binary', appended: 'appended' }, array, 'format', 'ascii');

export class ArrayReader {
  readonly reading: Reading;
  /** In a file that holds several steps, the one to read. */
  step?: number;
  readonly #file: InputFile;
  readonly #encoding: Encoding;
  readonly #appended?: Element;

  constructor(file: InputFile, root: Element, reading: Reading) {
    this.reading = reading;
    this.#file = file;
    this.#appended = childOf(root, 'AppendedData');
    this.#encoding = {
      headerWidth: choose({ UInt32: 4, UInt64: 8, Int32: 4, Int64: 8 }, root, 'header_type', 'UInt32'),
      bigEndian: choose({ LittleEndian: false, BigEndian: true }, root, 'byte_order', 'LittleEndian'),
      compressor: choose(compressors, root, 'compressor', ''),
    };
  }

  arraysIn(parent: Element | undefined): Element[] {
    const inStep = ({ attributes }: Element): boolean =>
      this.step === undefined || (attributes.TimeStep?.split(/\s+/).includes(String(this.step)) ?? true);
    return parent?.children.filter((child) => isArrayElement(child) && inStep(child)) ?? [];
  }

  /** Without a length, all that the array has. */
  column(array: Element, length?: number): Promise<Column> {
    return this.#read(array, length);
  }

  /** Ids, after `lead` zeros. */
  ids(array: Element, length?: number, lead = 0): Promise<Column<'uint32'>> {
    return this.#read(array, length, lead) as Promise<Column<'uint32'>>;
  }

  /** The fields of a piece, or without a count those of the dataset. */
  async fields(parent: Element | undefined, association: Association, count?: number): Promise<AnyField[]> {
    const section = childOf(parent, sectionNames[association]);
    const fields: AnyField[] = [];
    for (const array of this.arraysIn(section)) {
      const { Name: name = '', NumberOfTuples } = array.attributes;
      if (association !== 'dataset' && name && !this.reading.wants(name)) continue;
      const components = componentsOf(array);
      const tuples = count ?? (NumberOfTuples === undefined ? undefined : parseCount('NumberOfTuples', NumberOfTuples));
      const length = tuples === undefined ? undefined : tuples * components;
      const unread = count !== undefined && this.reading.job.outline;
      if (array.attributes.type === 'String') {
        const bytes = length === 0 ? new Uint8Array() : (await this.#read(array)).as('uint8').view().slice();
        fields.push({ name, association, components, values: splitStrings(bytes, length) });
      } else {
        fields.push({
          name,
          association,
          components,
          column: unread ? unreadColumn(heldTypeOf(array), length!) : await this.#read(array, length),
          ...marksOf(array, section!, components),
        });
      }
    }
    return fields;
  }

  /** The arrays of a structured piece, still unread. Undefined unless all of them hold binary numbers. */
  variables(piece: Element, association: Association, [nx, ny, nz]: Triple): Variable[] | undefined {
    const section = childOf(piece, sectionNames[association]);
    const variables: Variable[] = [];
    for (const element of this.arraysIn(section)) {
      const type = choose(storedTypes, element, 'type');
      if (type === 'bit' || type === 'string' || formatOf(element) === 'ascii') return undefined;
      const components = componentsOf(element);
      const layout = { type, shape: [nz, ny, nx, components], bigEndian: this.#encoding.bigEndian };
      const read: StoredArray['read'] = async (slices, into) => {
        const { stream } = await this.#openBinary(element, byteSizeOf(type), productOf(layout.shape));
        await readSlab(stream, layout, slices, into);
      };
      variables.push({
        name: element.attributes.Name || UNNAMED,
        association,
        array: { ...layout, read },
        axes: ['z', 'y', 'x', 'c'],
        ...marksOf(element, section!, components),
      });
    }
    return variables;
  }

  /** With `lead`, the values are ids. */
  #read(array: Element, length?: number, lead?: number): Promise<Column> {
    return this.reading.within(`In the array '${array.attributes.Name ?? ''}'`, async () => {
      const { scope } = this.reading;
      const stored = choose(storedTypes, array, 'type');
      const type = heldTypeOf(array);
      if (length === 0) return scope.zeros(lead === undefined ? type : 'uint32', lead ?? 0);

      if (formatOf(array) === 'ascii') {
        const inline = this.#inline(array);
        // The bytes of strings may be written with or without a sign.
        const textType = lead !== undefined ? 'uint32' : stored === 'string' ? 'int16' : type;
        const column = await readText(scope, inline, textType, length ?? countWords(inline), lead);
        if (inline.skipSpace() !== undefined)
          throw inline.error(`It has more than the ${length} values that the grid needs.`);
        return textType === 'int16' && stored === 'string'
          ? scope.copyOf(Uint8Array.from(column.view() as Int16Array))
          : column;
      }

      const { bigEndian } = this.#encoding;
      const width = stored === 'bit' && lead === undefined ? 1 / 8 : byteSizeOf(type);
      const { count, stream } = await this.#openBinary(array, width, length);
      if (lead !== undefined) return readBinaryIds(scope, stream, type, count, bigEndian, lead);
      return stored === 'bit' ? readBits(scope, stream, count) : readBinary(scope, stream, type, count, bigEndian);
    });
  }

  async #openBinary(array: Element, width: number, length?: number): Promise<{ count: number; stream: ByteStream }> {
    const source = formatOf(array) === 'binary' ? decoded(this.#inline(array)) : this.#appendedStream(array);
    const { byteLength, stream } = await openPayload(this.reading.scope, source, this.#encoding);
    const count = length ?? Math.floor(byteLength / width);
    const needed = Math.ceil(count * width);
    // Some programs count the header too.
    if ([0, this.#encoding.headerWidth].includes(byteLength - needed)) return { count, stream };
    throw new Error(
      `It has ${byteLength} bytes, but ${count} values of the type ${array.attributes.type} take ${needed}.`,
    );
  }

  #inline({ content: { start, end } = { start: 0, end: 0 } }: Element): Cursor {
    return new Cursor(this.#file, start, end);
  }

  #appendedStream({ attributes }: Element): ByteStream {
    const { start } = required(this.#appended?.content, 'The appended data');
    const cursor = new Cursor(this.#file, start + parseCount('offset', attributes.offset));
    return choose({ raw: false, base64: true }, this.#appended!, 'encoding', 'base64') ? decoded(cursor) : cursor;
  }
}

const decoded = (cursor: Cursor): ByteStream =>
  new DecodedStream(base64Chunks(cursor), Math.floor(0.75 * cursor.remaining));

function splitStrings(bytes: Uint8Array, count?: number): string[] {
  const strings = decodeText(bytes).split('\0');
  if (strings.at(-1) === '') strings.pop();
  if (strings.length < (count ?? 0)) throw new Error(`An array of strings has ${strings.length} values, not ${count}.`);
  return strings.slice(0, count);
}

function marksOf(array: Element, section: Element, components: number): object {
  const { attributes } = array;
  const isMarked = (mark: string): boolean =>
    attributes.Name !== undefined && section.attributes[mark] === attributes.Name;
  const role = (Object.keys(roleNames) as Role[]).findLast((candidate) => isMarked(roleNames[candidate]));
  const units = childrenOf(array, 'InformationKey')
    .find((key) => key.attributes.name === 'UNITS_LABEL')
    ?.text.trim();
  const named = components <= 4096 && Object.keys(attributes).some((key) => key.startsWith('ComponentName'));
  return {
    ...(role && { role }),
    ...(units && { units }),
    ...(named && {
      componentNames: Array.from({ length: components }, (_, at) => attributes[`ComponentName${at}`] ?? ''),
    }),
    ...((isMarked('GlobalIds') || isMarked('PedigreeIds')) && { categorical: true }),
  };
}
