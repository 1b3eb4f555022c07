import { lookUp } from '../errors.ts';
import { type Cursor, quote } from '../files/cursor.ts';
import { parseCount } from '../files/text.ts';
import { decodeWord } from '../vtk-legacy/names.ts';
import { type PlyType, typeNames } from './names.ts';

export interface Property {
  readonly name: string;
  readonly type: PlyType;
  /** For a list, the type of its length. */
  readonly lengthType?: PlyType;
}

export interface Element {
  readonly name: string;
  readonly count: number;
  readonly properties: Property[];
}

export type Format = 'ascii' | 'binary_little_endian' | 'binary_big_endian';

const types = Object.fromEntries(
  Object.entries(typeNames).flatMap(([type, name]) => [type, name].map((word) => [word, type as PlyType])),
);

export function readHeader(cursor: Cursor): { format: Format; elements: Element[] } {
  if (cursor.word() !== 'ply') throw new Error("A PLY file starts with 'ply'.");
  const typeOf = (word: string): PlyType => {
    const type = lookUp(types, word);
    if (!type) throw new Error(`${quote(word)} is not a type of PLY.`);
    return type;
  };
  let format = '';
  const elements: Element[] = [];
  for (let line; (line = cursor.line()?.trim()) !== 'end_header';) {
    if (line === undefined) throw new Error("The file is truncated: it ends before 'end_header'.");
    const [keyword, ...words] = line.split(/\s+/);
    if (keyword === 'format') [format] = words;
    else if (keyword === 'element')
      elements.push({ name: words[0], count: parseCount('A count', words[1]), properties: [] });
    else if (keyword === 'property') {
      const lengthType = words[0] === 'list' ? typeOf(words.splice(0, 2)[1]) : undefined;
      elements
        .at(-1)
        ?.properties.push({ name: decodeWord(words.slice(1).join(' ')), type: typeOf(words[0]), lengthType });
    }
  }
  if (!/^(ascii|binary_(little|big)_endian)$/.test(format)) throw new Error(`${quote(format)} is not a format of PLY.`);
  return { format: format as Format, elements };
}
