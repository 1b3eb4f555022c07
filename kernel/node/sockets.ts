import { writeSync } from 'node:fs';
import { Reply, Router, XPublisher, type Socket, type Writable } from 'zeromq';
import { replyTypeOf, type Message, type Respond, type Transport } from '../jupyter/protocol.ts';
import { Codec } from './codec.ts';

type Channel = 'shell' | 'control' | 'stdin' | 'iopub' | 'hb';

/** The contents of Jupyter's connection file. */
export type Connection = Record<`${Channel}_port`, number> & {
  transport: 'tcp' | 'ipc';
  ip: string;
  key: string;
  signature_scheme?: string;
};

type Frames = (string | Uint8Array)[];

/** The kernel's five ZeroMQ sockets. */
export class Sockets implements Transport {
  readonly #connection: Connection;
  readonly #codec: Codec;
  readonly #sockets = {
    shell: new Router({ handover: true }),
    control: new Router({ handover: true }),
    stdin: new Router({ handover: true }),
    // Without a limit, no output is dropped when the server falls behind.
    iopub: new XPublisher({ sendHighWaterMark: 0 }),
    hb: new Reply(),
  };
  /** A socket takes one send at a time. */
  readonly #sending = new Map<Socket, Promise<void>>();

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#codec = new Codec(connection.key, connection.signature_scheme);
  }

  async listen(handle: (request: Message, respond: Respond) => void): Promise<void> {
    const { transport, ip } = this.#connection;
    for (const [channel, socket] of Object.entries(this.#sockets)) {
      const port = this.#connection[`${channel as Channel}_port`];
      socket.linger = 500;
      socket.ipv6 = ip.includes(':');
      await socket.bind(transport === 'ipc' ? `ipc://${ip}-${port}` : `tcp://${ip}:${port}`);
    }
    const { shell, control, stdin } = this.#sockets;
    const serving = [shell, control, stdin].map((socket) => this.#serve(socket, handle));
    await Promise.all([...serving, this.#echo(), this.#welcome()]);
  }

  ask(content: object, parent: Message): void {
    this.#send(this.#sockets.stdin, [...parent.identities!, ...this.#codec.encode('input_request', content, parent)]);
  }

  publish(type: string, content: object, parent: Message | undefined, buffers: Uint8Array[] = []): void {
    this.#send(this.#sockets.iopub, [type, ...this.#codec.encode(type, content, parent), ...buffers]);
  }

  async close(): Promise<void> {
    await Promise.all(this.#sending.values());
    for (const socket of Object.values(this.#sockets)) socket.close();
  }

  async #serve(socket: Router, handle: (request: Message, respond: Respond) => void): Promise<void> {
    for await (const frames of socket) {
      try {
        const request = this.#codec.decode(frames);
        const type = replyTypeOf(request);
        handle(request, (content) =>
          this.#send(socket, [...request.identities!, ...this.#codec.encode(type, content, request)]),
        );
      } catch (error) {
        log(`Ignored a message: ${(error as Error).message}`);
      }
    }
  }

  async #echo(): Promise<void> {
    for await (const frames of this.#sockets.hb) await this.#sockets.hb.send(frames);
  }

  /** Tells each new subscriber that it will miss nothing from here on. */
  async #welcome(): Promise<void> {
    for await (const [event] of this.#sockets.iopub) {
      if (event[0] === 1) this.publish('iopub_welcome', { subscription: event.subarray(1).toString() }, undefined);
    }
  }

  #send(socket: Socket & Writable<Frames>, frames: Frames): void {
    const sent = (this.#sending.get(socket) ?? Promise.resolve()).then(() => socket.send(frames));
    this.#sending.set(
      socket,
      sent.catch((error: Error) => log(`Could not send a message: ${error.message}`)),
    );
  }
}

/** Goes to the Jupyter server's log. A thread's `console` would end up in a cell. */
function log(text: string): void {
  writeSync(2, `[isoflux] ${text}\n`);
}
