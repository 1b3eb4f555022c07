// A position in a file, with a window of bytes around it for reading headers and text.
import { decodeText, indexOfByte } from './bytes.ts';
import type { InputFile } from './file-system.ts';
import { type ByteStream, checkAvailable, CHUNK } from './streams.ts';

const FIRST_WINDOW = 4096;
const LARGEST_WINDOW = 2 ** 18;
const LONGEST_TEXT = 16 * CHUNK;
const NEWLINE = 10;
const SPACE = 32;
/** The bit in which the two cases of a letter differ. */
const CASE = 32;

export class Cursor implements ByteStream {
  readonly file: InputFile;
  readonly end: number;
  /** The bytes that are loaded, and the index of the next one. */
  window: Uint8Array = new Uint8Array();
  at = 0;
  #windowStart: number;
  #buffer = new Uint8Array();

  constructor(file: InputFile, start = 0, end = file.size) {
    this.file = file;
    this.end = end;
    this.#windowStart = 0;
    this.position = start;
  }

  /** At the start of a text, past any byte order mark. */
  static atText(file: InputFile): Cursor {
    const cursor = new Cursor(file);
    if (cursor.peek(3).join() === '239,187,191') cursor.position = 3;
    return cursor;
  }

  get position(): number {
    return this.#windowStart + this.at;
  }

  set position(position: number) {
    if (!(position >= 0 && position <= this.end)) {
      throw new Error(`The file is too short: it has ${this.end} bytes, and data is expected at byte ${position}.`);
    }
    this.at = position - this.#windowStart;
    if (this.at >= 0 && this.at <= this.window.length) return;
    this.#windowStart = position;
    this.window = this.#buffer.subarray(0, 0);
    this.at = 0;
  }

  get remaining(): number {
    return this.end - this.position;
  }

  /** Loads `length` bytes from the position on, or what the file has. Tells whether it had that many. */
  #load(length: number): boolean {
    if (this.at + length <= this.window.length) return true;
    const { position, remaining } = this;
    if (this.window.length - this.at < remaining) {
      const grown = Math.min(4 * this.#buffer.length, LARGEST_WINDOW);
      const size = Math.min(Math.max(2 * length, grown, FIRST_WINDOW), remaining);
      if (size > this.#buffer.length) this.#buffer = new Uint8Array(size);
      this.window = this.#buffer.subarray(0, remaining);
      this.file.readNow(position, this.window);
      this.#windowStart = position;
      this.at = 0;
    }
    return length <= remaining;
  }

  /** Up to `length` bytes, which are valid until the cursor is next used. */
  peek(length: number): Uint8Array {
    this.#load(length);
    return this.window.subarray(this.at, this.at + length);
  }

  /** Like `peek`, but it moves on, and fails at the end. */
  take(length: number): Uint8Array {
    checkAvailable(this, length);
    const bytes = this.peek(length);
    this.at += length;
    return bytes;
  }

  async read(into: Uint8Array): Promise<void> {
    if (into.length <= FIRST_WINDOW) return into.set(this.take(into.length));
    checkAvailable(this, into.length);
    const { position } = this;
    this.position += into.length;
    await this.file.read(position, into);
  }

  skip(length: number): void {
    this.position += length;
  }

  /** Moves to the next such byte, or to the end. Tells whether there was one. */
  seek(byte: number): boolean {
    if (this.window[this.at] === byte) return true;
    while (this.#load(1)) {
      const found = indexOfByte(this.window.subarray(this.at), byte);
      this.at = found < 0 ? this.window.length : this.at + found;
      if (found >= 0) return true;
    }
    return false;
  }

  /** Moves past white space. Gives the byte that follows, if any. */
  skipSpace(): number | undefined {
    for (let byte; (byte = this.byte()) !== undefined; this.at++) if (byte > SPACE) return byte;
    return undefined;
  }

  /** The text before the first byte from `low` to `high`, or before the end. */
  #textBefore(low: number, high: number): string {
    let length = 0;
    for (; this.#load(length + 1); length++) {
      const byte = this.window[this.at + length];
      if (byte >= low && byte <= high) break;
      if (length > LONGEST_TEXT) throw new Error(`Text is expected at byte ${this.position}, but it does not end.`);
    }
    return decodeText(this.take(length));
  }

  /** The rest of the line, without its ending. Undefined at the end. */
  line(): string | undefined {
    if (this.remaining === 0) return undefined;
    const text = this.#textBefore(NEWLINE, NEWLINE);
    if (this.remaining > 0) this.at++;
    return text.endsWith('\r') ? text.slice(0, -1) : text;
  }

  /** The next word, on any line. Undefined at the end. */
  word(): string | undefined {
    return this.skipSpace() === undefined ? undefined : this.#textBefore(0, SPACE);
  }

  /** The next byte, without moving. */
  byte(): number | undefined {
    return this.at < this.window.length || this.#load(1) ? this.window[this.at] : undefined;
  }

  skipWord(): void {
    do {
      const { window } = this;
      let { at } = this;
      while (at < window.length && window[at] > SPACE) at++;
      this.at = at;
    } while (this.byte()! > SPACE);
  }

  /** Moves past the next word only if it is this one, which is in lower case. */
  accept(word: string): boolean {
    const { position } = this;
    this.skipSpace();
    this.#load(word.length + 1);
    const { window, at } = this;
    let length = 0;
    while (length < word.length && (window[at + length] | CASE) === (word.charCodeAt(length) | CASE)) length++;
    const found = length === word.length && !(window[at + length] > SPACE);
    if (found) this.at += length;
    else this.position = position;
    return found;
  }

  /** An error that names the current line. */
  error(message: string): Error {
    let line = 1;
    for (const before = new Cursor(this.file, 0, this.position); before.seek(NEWLINE); before.at++) line++;
    return new Error(`Line ${line}: ${message}`);
  }
}

/** Text from a file, short enough for a message. */
export const quote = (text: string | undefined): string =>
  text === undefined
    ? 'the end of the file'
    : `'${text.slice(0, 40).replaceAll(/\p{Cc}/gu, '?')}${text.length > 40 ? '...' : ''}'`;
