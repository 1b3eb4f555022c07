// The markup of a VTK XML file. The arrays within it are only located, so that a file of any size can be read.
import { parser } from 'sax';
import { lookUp } from '../errors.ts';
import { Cursor } from '../files/cursor.ts';
import type { InputFile } from '../files/file-system.ts';

export interface Element {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: Element[];
  text: string;
  /** The bytes of an array's own text, or the start of the appended data. */
  content?: { readonly start: number; readonly end: number };
}

const [OPEN, CLOSE, UNDERSCORE] = ['<', '>', '_'].map((text) => text.charCodeAt(0));
const DEEPEST = 256;

export const isArrayElement = ({ name }: Element): boolean => name === 'DataArray' || name === 'Array';

export const childrenOf = (element: Element | undefined, name: string): Element[] =>
  element?.children.filter((child) => child.name === name) ?? [];

export const childOf = (element: Element | undefined, name: string): Element | undefined =>
  childrenOf(element, name)[0];

export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`${what} is missing.`);
  return value;
}

/** The table's entry for an attribute's value. */
export function choose<T>(
  table: Readonly<Record<string, T>>,
  element: Element,
  attribute: string,
  fallback?: string,
): T {
  const value = required(element.attributes[attribute] ?? fallback, `The attribute ${attribute} of <${element.name}>`);
  const entry = lookUp(table, value);
  if (entry === undefined)
    throw new Error(
      `${attribute}="${value.slice(0, 60)}" is not one of ${Object.keys(table).filter(Boolean).join(', ')}.`,
    );
  return entry;
}

export function parseDocument(file: InputFile): Element {
  const cursor = new Cursor(file);
  const top: Element = { name: '', attributes: {}, children: [], text: '' };
  const open = [top];
  let betweenTags = false;

  // Entities that the file defines are errors, so none is ever expanded.
  const xml = parser(true, { strictEntities: true, position: false, maxTagDepth: DEEPEST });
  xml.onerror = (error) => {
    throw cursor.error(`The XML is malformed: ${error.message.split('\n')[0]}`);
  };
  xml.onopentag = ({ name, attributes }) => {
    const element: Element = {
      name,
      attributes: { ...(attributes as Record<string, string>) },
      children: [],
      text: '',
    };
    open.at(-1)!.children.push(element);
    open.push(element);
    betweenTags = true;
  };
  xml.onclosetag = () => (betweenTags = !!open.pop());
  xml.oncomment = () => (betweenTags = true);
  xml.ontext = (text) => (open.at(-1)!.text += text);

  while (cursor.remaining > 0 && !(open.length === 1 && top.children.length > 0)) {
    const ahead = cursor.peek(1024);
    betweenTags = false;
    xml.write(cursor.take(ahead.indexOf(CLOSE) + 1 || ahead.length));
    const element = open.at(-1)!;
    if (!betweenTags) continue;
    if (element.name === 'AppendedData') {
      const first = cursor.skipSpace();
      if (first === UNDERSCORE) element.content = { start: cursor.position + 1, end: file.size };
      break;
    }
    if (!isArrayElement(element) || cursor.skipSpace() === OPEN) continue;
    const start = cursor.position;
    cursor.seek(OPEN);
    element.content ??= { start, end: cursor.position };
  }
  const [root] = top.children;
  if (root?.name !== 'VTKFile') throw new Error('It is not a VTK XML file: it does not start with <VTKFile>.');
  const last = open.at(-1)!;
  if (last !== top && last.name !== 'AppendedData')
    throw new Error(`The file is truncated: it ends within <${last.name}>.`);
  return root;
}
