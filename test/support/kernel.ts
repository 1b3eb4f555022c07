import { spawn } from 'node:child_process';
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { Dealer, Subscriber } from 'zeromq';
import { root } from '../../scripts/setup/paths.mjs';
import { freePorts } from './jupyter.ts';

/** Starts the kernel from the source, as a kernelspec would. */
export const sourceKernel = [
  process.execPath,
  '--no-force-async-hooks-checks',
  '--conditions=isoflux-source',
  path.join(root, 'kernel/cli/main.ts'),
  'kernel',
  '{connection_file}',
];

/** A kernel in `cwd`, and a Jupyter client for it that shares no code with it. Close it when done. */
export async function startKernel(cwd, argv = sourceKernel) {
  const folder = mkdtempSync(path.join(tmpdir(), 'isoflux-'));
  const channels = ['shell', 'control', 'stdin', 'iopub', 'hb'];
  const ports = Object.fromEntries((await freePorts(5)).map((port, at) => [`${channels[at]}_port`, port]));
  const connection = {
    transport: 'tcp',
    ip: '127.0.0.1',
    key: randomUUID(),
    signature_scheme: 'hmac-sha256',
    ...ports,
  };
  const file = path.join(folder, 'connection.json');
  writeFileSync(file, JSON.stringify(connection));
  const [program, ...args] = argv.map((arg) => (arg === '{connection_file}' ? file : arg));
  const child = spawn(program, args, { cwd, stdio: ['ignore', 'inherit', 'pipe'] });
  const client = new Client(connection, child);
  child.on('exit', () => rmSync(folder, { recursive: true }));
  await client.next((message) => message.type === 'iopub_welcome');
  return client;
}

class Client {
  /** Everything received. */
  messages = [];
  /** The kernel's own standard error. */
  log = '';
  #waiting = new Set();
  #sending = Promise.resolve();

  constructor(connection, child) {
    this.key = connection.key;
    this.child = child;
    this.exited = once(child, 'exit');
    child.stderr.on('data', (text) => (this.log += text));
    const dealer = () => new Dealer({ routingId: 'client', linger: 0, reconnectInterval: 10 });
    this.sockets = {
      shell: dealer(),
      control: dealer(),
      stdin: dealer(),
      iopub: new Subscriber({ reconnectInterval: 10 }),
    };
    this.sockets.iopub.subscribe();
    for (const [channel, socket] of Object.entries(this.sockets)) {
      socket.connect(`tcp://127.0.0.1:${connection[`${channel}_port`]}`);
      void this.#listen(socket);
    }
  }

  async #listen(socket) {
    for await (const frames of socket) {
      const [signature, ...rest] = frames.slice(frames.findIndex((frame) => String(frame) === '<IDS|MSG>') + 1);
      if (String(signature) !== sign(this.key, rest.slice(0, 4)))
        throw new Error('The kernel signed a message wrongly.');
      const [header, parent, , content] = rest.slice(0, 4).map((part) => JSON.parse(part));
      this.messages.push({ type: header.msg_type, parent: parent.msg_id, content, buffers: rest.slice(4) });
      for (const check of this.#waiting) check();
    }
  }

  /** The first message, from position `since` on, that `accepts` likes. */
  next(accepts, since = 0) {
    return new Promise((resolve, reject) => {
      const check = () => {
        while (since < this.messages.length && !accepts(this.messages[since])) since++;
        if (since < this.messages.length && this.#waiting.delete(check)) resolve(this.messages[since]);
      };
      this.#waiting.add(check);
      void this.exited.then(() => reject(new Error(`The kernel exited.\n${this.log}`)));
      check();
    });
  }

  /** Gives the message's id. */
  send(type, content, { channel = 'shell', metadata = {}, key = this.key } = {}) {
    const header = { msg_id: randomUUID(), msg_type: type, session: 'test', version: '5.3' };
    const parts = [header, {}, metadata, content].map((part) => JSON.stringify(part));
    this.#sending = this.#sending.then(() => this.sockets[channel].send(['<IDS|MSG>', sign(key, parts), ...parts]));
    return header.msg_id;
  }

  async request(name, content = {}, options = {}) {
    const since = this.messages.length;
    const id = this.send(`${name}_request`, content, options);
    const reply = await this.next(({ parent, type }) => parent === id && type === `${name}_reply`, since);
    await this.next((message) => message.parent === id && message.content.execution_state === 'idle', since);
    const outputs = this.messages
      .slice(since)
      .filter(({ parent, type }) => parent === id && !/status|execute_(input|reply)/.test(type));
    return { ...reply.content, outputs };
  }

  /** Runs a cell. Beside the reply, `text` is its value, `printed` its streams and `trace` its traceback. */
  async run(code, { cellId, ...content } = {}) {
    const reply = await this.request('execute', { code, ...content }, { metadata: { cellId } });
    const contents = (type) => reply.outputs.filter((output) => output.type === type).map((output) => output.content);
    const data = contents('execute_result')[0]?.data;
    const printed = stripVTControlCharacters(
      contents('stream')
        .map(({ text }) => text)
        .join(''),
    );
    return {
      ...reply,
      data,
      text: data?.['text/plain'],
      printed,
      trace: stripVTControlCharacters(reply.traceback?.join('\n') ?? ''),
    };
  }

  /** The text of a cell's value. Throws if the cell fails. */
  async value(code, options) {
    const { status, text, trace } = await this.run(code, options);
    if (status !== 'ok') throw new Error(trace);
    return text;
  }

  interrupt() {
    return this.request('interrupt', {}, { channel: 'control' });
  }

  async close() {
    this.child.kill('SIGKILL');
    await this.exited;
    for (const socket of Object.values(this.sockets)) socket.close();
  }
}

const sign = (key, parts) => parts.reduce((hmac, part) => hmac.update(part), createHmac('sha256', key)).digest('hex');
