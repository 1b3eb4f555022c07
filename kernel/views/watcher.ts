import { notebook } from '../display/notebook.ts';
import type { Arrays } from '../wire/arrays.ts';
import type { Frame, KernelMessage } from '../wire/view.ts';

/** Other messages get through between pieces, and no message nears a proxy's limit. */
const PIECE_BYTES = 4 << 20;

/** A scene, ready to send. */
export interface Packed {
  json: string;
  arrays: Arrays;
  encode: (array: NonNullable<ReturnType<Arrays['get']>>) => Uint8Array;
}

/** One page's connection to a view. */
export class Watcher {
  readonly comm: string;
  /** Whether the page has drawn the last frame. */
  ready = true;
  /** The number of `set` messages received. */
  sets = 0;
  #sent = '';
  /** The arrays that the page has. */
  #held = new Set<number>();

  constructor(comm: string) {
    this.comm = comm;
  }

  /** Sends a frame, unless the page is busy or has it. */
  offer(frame: Pick<Frame, 'revision' | 'controls' | 'error'>, scene: Packed | undefined): void {
    const state = `${frame.revision} ${this.sets}`;
    if (!this.ready || state === this.#sent) return;
    this.ready = false;
    this.#sent = state;
    if (scene) this.#sendArrays(scene);
    this.send({ type: 'frame', ...frame, sets: this.sets, scene: scene?.json });
  }

  send(data: KernelMessage, buffers?: Uint8Array[]): void {
    notebook.publish({ type: 'comm_msg', content: { comm_id: this.comm, data }, buffers });
  }

  #sendArrays({ arrays, encode }: Packed): void {
    const missing = [...arrays].filter(([id]) => !this.#held.has(id));
    this.#held = new Set(arrays.keys());
    const total = missing.reduce((sum, [, array]) => sum + array.byteLength, 0);
    let batch: { id: number; buffer: Uint8Array }[] = [];
    let [done, flushed] = [0, 0];
    const flush = () => {
      this.send(
        { type: 'pieces', ids: batch.map(({ id }) => id), done: done / total },
        batch.map(({ buffer }) => buffer),
      );
      [batch, flushed] = [[], done];
    };
    for (const [id, array] of missing) {
      const length = PIECE_BYTES / array.BYTES_PER_ELEMENT;
      for (let start = 0; start === 0 || start < array.length; start += length) {
        const piece = array.subarray(start, start + length);
        if (done - flushed + piece.byteLength > PIECE_BYTES) flush();
        batch.push({ id, buffer: encode(piece) });
        done += piece.byteLength;
      }
    }
    if (batch.length > 0) flush();
  }
}
