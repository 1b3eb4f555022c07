import type { Control } from '../../filters/graph/control.ts';
import type { Publish } from '../api.ts';
import type { Figure } from '../views/figure.ts';

/** What the names in a cell's scope need from the session. */
export interface Notebook {
  publish: Publish;
  inspect(value: unknown): string;
  /** Aborted by Stop. */
  signal(): AbortSignal;
  show<F extends Figure>(figure: F, controls?: Control[]): F;
  /** Keeps the cell running until `work` is done. */
  finishWithCell(work: Promise<unknown>): void;
  clear(wait: boolean): void;
  ask(prompt: string, password: boolean): Promise<string>;
  /** The text of a file in dist/standalone. */
  readAsset(name: string): Promise<string>;
}

/** A process or a browser's worker has one session, which fills this in. */
export const notebook = {} as Notebook;
