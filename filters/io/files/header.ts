// Headers of text, with a key and a value on each line.
import { lookUp } from '../errors.ts';
import { quote } from './cursor.ts';
import { parseCount, parseNumbers } from './text.ts';

/** Keys count as the same whatever their case and spaces. Where several keys are given, the first that is there counts. */
export class Header {
  readonly #values = new Map<string, string>();

  static #plain = (key: string): string => key.toLowerCase().replaceAll(/\s/g, '');

  /** Takes a line, and tells whether it had the separator. */
  add(line: string, separator: string): boolean {
    const at = line.indexOf(separator);
    if (at > 0) this.#values.set(Header.#plain(line.slice(0, at)), line.slice(at + separator.length).trim());
    return at > 0;
  }

  text(...keys: string[]): string | undefined {
    return keys.map((key) => this.#values.get(Header.#plain(key))).find((value) => value !== undefined);
  }

  required(key: string): string {
    const text = this.text(key);
    if (text === undefined) throw new Error(`The header has no '${key}'.`);
    return text;
  }

  numbers(keys: string | string[], ...counts: number[]): number[] | undefined {
    const key = [keys].flat().find((candidate) => this.text(candidate) !== undefined);
    return key === undefined ? undefined : parseNumbers(`'${key}'`, this.text(key), ...counts);
  }

  count(key: string, fallback?: number): number {
    return parseCount(`'${key}'`, this.text(key) ?? fallback?.toString());
  }

  /** `count` whole numbers, none of them zero. */
  sizes(key: string, count: number): number[] {
    const sizes = parseNumbers(`'${key}'`, this.text(key), count);
    if (sizes.every((size) => Number.isSafeInteger(size) && size > 0)) return sizes;
    throw new Error(`'${key}' must be whole numbers above 0, not ${quote(this.text(key))}.`);
  }

  /** The entry for the value, in a table whose keys are in lower case. */
  choice<T>(key: string, table: Readonly<Record<string, T>>, fallback?: string): T {
    const text = this.text(key) ?? fallback ?? this.required(key);
    const entry = lookUp(table, text.toLowerCase());
    if (entry !== undefined) return entry;
    throw new Error(`'${key}' must be one of ${Object.keys(table).slice(0, 12).join(', ')}, not ${quote(text)}.`);
  }
}
