import type { Message, Transport } from './protocol.ts';

/** The server drops what exceeds 1,000 messages a second, so printed text is gathered for this long. */
const GATHER_MS = 40;

/** The IOPub channel, in order, with runs of printed text joined. */
export class Broadcast {
  readonly #transport: Transport;
  /** By stream, in the order of first use. */
  readonly #text = new Map<string, string>();
  #textParent: Message | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  print(stream: string, text: string, parent: Message | undefined): void {
    if (parent !== this.#textParent) this.flush();
    this.#textParent = parent;
    this.#text.set(stream, (this.#text.get(stream) ?? '') + text);
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  send(type: string, content: object, parent: Message | undefined, buffers?: Uint8Array[]): void {
    this.flush();
    this.#transport.publish(type, content, parent, buffers);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const [name, text] of this.#text) this.#transport.publish('stream', { name, text }, this.#textParent);
    this.#text.clear();
  }
}
