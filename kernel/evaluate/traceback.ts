export interface Failure {
  ename: string;
  evalue: string;
  traceback: string[];
}

interface Place {
  cell: string;
  line: number;
}

const CELL_FRAME = /^\s+at (?:async )?(?:(.*) \()?(In\[[^\]]*\]):(\d+):\d+\)?$/;
const PACKAGE = new URL('../../', import.meta.url).href;
const OWN_CODE = ['node:', '(<anonymous>)', 'wasm:', `${PACKAGE}kernel/`, `${PACKAGE}filters/`];
const MOST_FRAMES = 12;

const red = (text: string) => `\x1b[31m${text}\x1b[0m`;
const green = (text: string) => `\x1b[32m${text}\x1b[0m`;

/** Describes errors by the lines of the cells that they passed through. */
export class Tracebacks {
  readonly #lines = new Map<string, string[]>();
  /** A stack ends at a lazy pipeline or an I/O callback, so the awaits that an error passes are noted too. */
  readonly #passed = new WeakMap<Error, Place[]>();
  readonly #inspect: (value: unknown) => string;

  constructor(inspect: (value: unknown) => string) {
    this.#inspect = inspect;
  }

  remember(cell: string, source: string): void {
    this.#lines.set(cell, source.split(/\r\n?|\n/));
  }

  note(error: unknown, cell: string, line: number): void {
    if (error instanceof Error) this.#passed.set(error, [...(this.#passed.get(error) ?? []), { cell, line }]);
  }

  describe(error: unknown): Failure {
    if (!(error instanceof Error)) {
      const evalue = this.#inspect(error);
      return { ename: 'Uncaught', evalue, traceback: [`${red('Uncaught')} ${evalue}`] };
    }
    const traceback = [`${red(error.name)}: ${error.message}`, ...this.#frames(error)];
    if (error.cause instanceof Error && !error.message.includes(error.cause.message)) {
      traceback.push(`Caused by ${red(error.cause.name)}: ${error.cause.message}`, ...this.#frames(error.cause));
    }
    return { ename: error.name, evalue: error.message, traceback };
  }

  #frames(error: Error): string[] {
    const frames = new Map<string, string>();
    const addCell = ({ cell, line }: Place, caller?: string) => {
      const key = `${cell}, line ${line}`;
      const within = caller && !/^(eval|__)/.test(caller) ? `, in ${caller}` : '';
      const source = this.#lines.get(cell)?.[line - 1]?.trim();
      if (source !== undefined && !frames.has(key)) frames.set(key, `  at ${green(key)}${within}\n      ${source}`);
    };
    for (const frame of (error.stack ?? '').split('\n').filter((text) => /^\s+at /.test(text))) {
      const [, caller, cell, line] = CELL_FRAME.exec(frame) ?? [];
      if (cell) addCell({ cell, line: Number(line) }, caller);
      else if (isUsers(frame)) frames.set(frame, `  ${frame.trim().replace(/\?modified=\d+/, '')}`);
    }
    for (const place of this.#passed.get(error) ?? []) addCell(place);
    // A pipeline may throw the same error again, in another cell.
    this.#passed.delete(error);
    return [...frames.values()].slice(0, MOST_FRAMES);
  }
}

function isUsers(frame: string): boolean {
  return /:\d+:\d+/.test(frame) && !frame.includes('/node_modules/') && !OWN_CODE.some((own) => frame.includes(own));
}
