import type { Message } from './message.ts';
import type { Sockets } from './sockets.ts';

/** The server drops what exceeds 1,000 messages a second, so printed text is gathered for this long. */
const GATHER_MS = 40;

/** The IOPub channel, in order, with runs of printed text joined. */
export class Broadcast {
  readonly #sockets: Sockets;
  /** By stream, in the order of first use. */
  readonly #text = new Map<string, string>();
  #textParent: Message | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(sockets: Sockets) {
    this.#sockets = sockets;
  }

  print(stream: string, text: string, parent: Message | undefined): void {
    if (parent !== this.#textParent) this.flush();
    this.#textParent = parent;
    this.#text.set(stream, (this.#text.get(stream) ?? '') + text);
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  send(type: string, content: object, parent: Message | undefined, buffers?: Uint8Array[]): void {
    this.flush();
    this.#sockets.publish(type, content, parent, buffers);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const [name, text] of this.#text) this.#sockets.publish('stream', { name, text }, this.#textParent);
    this.#text.clear();
  }
}
