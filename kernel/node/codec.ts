import { createHmac, randomUUID, timingSafeEqual } from 'node:crypto';
import type { Json } from '../api.ts';
import { headerOf, type Message } from '../jupyter/protocol.ts';

const DELIMITER = Buffer.from('<IDS|MSG>');

/** Jupyter's framing and signatures. */
export class Codec {
  readonly #key: string;
  readonly #hash: string;
  readonly #session = randomUUID();

  constructor(key: string, scheme = 'hmac-sha256') {
    this.#key = key;
    this.#hash = scheme.replace(/^hmac-/, '');
  }

  /** Throws unless the frames are a message that was signed with the key. */
  decode(frames: Buffer[]): Message {
    const delimiter = frames.findIndex((frame) => frame.equals(DELIMITER));
    if (delimiter < 0 || frames.length < delimiter + 6) throw new Error('it is not a Jupyter message');
    const signature = frames[delimiter + 1];
    const parts = frames.slice(delimiter + 2, delimiter + 6);
    const expected = Buffer.from(this.#sign(parts));
    if (signature.length !== expected.length || !timingSafeEqual(signature, expected)) {
      throw new Error('its signature is wrong');
    }
    const [header, , metadata, content] = parts.map((part) => (JSON.parse(part.toString()) ?? {}) as Json);
    if (typeof header.msg_type !== 'string') throw new Error('it has no type');
    return { identities: frames.slice(0, delimiter), header: header as Message['header'], metadata, content };
  }

  /** The frames that follow the identities or the topic. */
  encode(type: string, content: object, parent: Message | undefined): (string | Buffer)[] {
    const header = headerOf(type, this.#session);
    const parts = [header, parent?.header ?? {}, {}, content].map((part) => Buffer.from(JSON.stringify(part)));
    return [DELIMITER, this.#sign(parts), ...parts];
  }

  #sign(parts: Buffer[]): string {
    // An empty key is the protocol's way to turn signing off.
    if (this.#key === '') return '';
    return parts.reduce((hmac, part) => hmac.update(part), createHmac(this.#hash, this.#key)).digest('hex');
  }
}
