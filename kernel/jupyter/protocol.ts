// What the server needs from the transport beneath it: ZeroMQ in Node, and the page in JupyterLite.
import type { Json } from '../api.ts';

export const PROTOCOL_VERSION = '5.3';

export interface Message {
  /** The route back to the sender, where the transport has one. */
  identities?: Uint8Array[];
  header: Json & { msg_type: string };
  metadata: Json;
  content: Json;
}

export type Respond = (content: object) => void;

export interface Transport {
  publish(type: string, content: object, parent: Message | undefined, buffers?: Uint8Array[]): void;
  /** Asks for a line of input, from the client that sent `parent`. */
  ask(content: object, parent: Message): void;
}

export const replyTypeOf = (request: Message): string => request.header.msg_type.replace(/_request$/, '_reply');

export const headerOf = (type: string, session: string) => ({
  msg_id: crypto.randomUUID(),
  msg_type: type,
  session,
  username: 'isoflux',
  date: new Date().toISOString(),
  version: PROTOCOL_VERSION,
});
