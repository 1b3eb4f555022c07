// Reads the words and arrays of a legacy file, in text or big-endian binary.
import type { Field } from '../../data/data.ts';
import type { Column } from '../../device/column.ts';
import { byteSizeOf, type ElementType, elementTypes } from '../../worklet/element-types.ts';
import { unreadColumn } from '../assemble/outline.ts';
import { lookUp } from '../errors.ts';
import { readBinary, readBinaryIds, readBits } from '../files/binary.ts';
import { decodeText } from '../files/bytes.ts';
import { type Cursor, quote } from '../files/cursor.ts';
import { checkAvailable } from '../files/streams.ts';
import { parseCount, parseNumbers, readText } from '../files/text.ts';
import type { Reading } from '../reading.ts';
import { decodeWord, typeNames } from './names.ts';

export type StoredType = ElementType | 'bit' | 'string';

const storedTypes: Record<string, StoredType> = {
  ...Object.fromEntries(
    elementTypes.flatMap((type) => [
      [typeNames[type], type],
      [`vtktype${type}`, type],
    ]),
  ),
  char: 'int8',
  long: 'int64',
  unsigned_long: 'uint64',
  vtkidtype: 'int32',
  bit: 'bit',
  string: 'string',
  utf8_string: 'string',
};

export class Scanner {
  readonly cursor: Cursor;
  readonly reading: Reading;
  readonly binary: boolean;

  constructor(cursor: Cursor, reading: Reading, binary: boolean) {
    this.cursor = cursor;
    this.reading = reading;
    this.binary = binary;
  }

  error(message: string): Error {
    return this.binary ? new Error(`At byte ${this.cursor.position}: ${message}`) : this.cursor.error(message);
  }

  /** In upper case. Undefined at the end. */
  keyword(): string | undefined {
    while (this.cursor.skipSpace() === '#'.charCodeAt(0)) this.cursor.line();
    return this.cursor.word()?.toUpperCase();
  }

  name(): string {
    const word = this.cursor.word();
    if (word === undefined) throw new Error('The file is truncated: it ends where a name is expected.');
    return decodeWord(word);
  }

  count(what: string): number {
    return parseCount(what, this.cursor.word());
  }

  numbers(what: string, count: number): number[] {
    return parseNumbers(what, Array.from({ length: count }, () => this.cursor.word()).join(' '), count);
  }

  type(): StoredType {
    const word = this.cursor.word();
    const type = lookUp(storedTypes, word?.toLowerCase());
    if (!type) throw this.error(`A type such as float is expected, not ${quote(word)}.`);
    return type;
  }

  /** Binary data starts after the line that announces it. */
  #startData(): void {
    if (this.binary) this.cursor.line();
  }

  #numeric(type: StoredType): ElementType {
    if (type === 'string') throw this.error('Numbers are expected, not strings.');
    return type === 'bit' ? 'uint8' : type;
  }

  column(type: StoredType, length: number): Promise<Column> {
    const { cursor, reading } = this;
    this.#startData();
    if (!this.binary) return readText(reading.scope, cursor, this.#numeric(type), length);
    return type === 'bit'
      ? readBits(reading.scope, cursor, length)
      : readBinary(reading.scope, cursor, this.#numeric(type), length, true);
  }

  async ids(type: StoredType, length: number): Promise<Column<'uint32'>> {
    const { cursor, reading } = this;
    if (reading.job.outline) return (await this.bulk(type, length)).as('uint32');
    this.#startData();
    return this.binary
      ? readBinaryIds(reading.scope, cursor, this.#numeric(type), length, true)
      : readText(reading.scope, cursor, 'uint32', length);
  }

  /** Like `column`, but `inspect` gets no values. */
  async bulk(type: StoredType, length: number): Promise<Column> {
    if (!this.reading.job.outline) return this.column(type, length);
    await this.skip(type, length);
    return unreadColumn(this.#numeric(type), length);
  }

  async skip(type: StoredType, length: number): Promise<void> {
    if (type === 'string') return void this.strings(length);
    if (!this.binary || type === 'bit') return this.reading.scope.drop(await this.column(type, length));
    this.#startData();
    this.cursor.position += length * byteSizeOf(type);
  }

  strings(count: number): string[] {
    const { cursor } = this;
    cursor.line();
    checkAvailable(cursor, count);
    return Array.from({ length: count }, () => {
      checkAvailable(cursor, 1);
      if (!this.binary) return decodeWord(cursor.line()!);
      // The top two bits say whether the length takes 8, 4, 2 or 1 bytes.
      const [first, ...rest] = cursor.take(8 >> (cursor.peek(1)[0] >> 6));
      return decodeText(cursor.take(rest.reduce((length, byte) => 256 * length + byte, first & 63)));
    });
  }

  /** The block that may follow any array. */
  metadata(components: number): Pick<Field, 'units' | 'componentNames'> {
    const { cursor } = this;
    const marks: { units?: string; componentNames?: string[] } = {};
    if (!cursor.accept('metadata')) return marks;
    cursor.line();
    for (let line; (line = cursor.line()?.trim());) {
      if (/^component_names/i.test(line)) {
        checkAvailable(cursor, components);
        marks.componentNames = Array.from({ length: components }, () => decodeWord(cursor.line()?.trim() ?? ''));
      } else if (line.startsWith('NAME UNITS_LABEL '))
        marks.units = decodeWord(cursor.line()?.replace(/^DATA/, '').trim() ?? '');
    }
    return marks;
  }
}
