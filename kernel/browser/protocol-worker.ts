// The worker that talks to JupyterLite's page. It stays responsive while a cell keeps the other worker busy.
import { wrap } from 'comlink';
import manifest from '../../package.json' with { type: 'json' };
import type { Output, SessionApi } from '../api.ts';
import { headerOf, replyTypeOf, type Message } from '../jupyter/protocol.ts';
import { Server } from '../jupyter/server.ts';
import type { LiteSetup } from '../wire/lite.ts';

export interface CellWorkerData extends LiteSetup {
  port: MessagePort;
  stopFlag: Int32Array;
}

/** Without isolation the flag is copied, not shared, and Stop reaches a cell only when it waits. */
const stopFlag = new Int32Array(crossOriginIsolated ? new SharedArrayBuffer(4) : new ArrayBuffer(4));
const { port1: port, port2 } = new MessageChannel();
const session = wrap<SessionApi>(port);
/** JupyterLite finds a client by the session in a message's header. */
let lastClient = '';

function send(channel: string, type: string, content: object, parent?: Message, buffers: Uint8Array[] = []): void {
  const header = headerOf(type, channel === 'iopub' ? lastClient : (parent!.header.session as string));
  const message = { channel, header, parent_header: parent?.header ?? {}, metadata: {}, content, buffers };
  postMessage(message, { transfer: buffers.map(({ buffer }) => buffer) });
}

const server = new Server(
  {
    publish: (...message) => send('iopub', ...message),
    ask: (content, parent) => send('stdin', 'input_request', content, parent),
  },
  session,
  { version: manifest.version, runtime: 'a web worker', interrupt, shutDown: close },
);

function interrupt(): void {
  stopFlag[0] = 1;
  const hint = setTimeout(() => {
    const text = 'The running code does not check for Stop. To end it, restart the kernel.\n';
    server.publish({ type: 'stream', content: { name: 'stderr', text } });
  }, 1000);
  void session.interrupt().then(() => clearTimeout(hint));
}

port.addEventListener('message', ({ data }: MessageEvent<{ output?: Output }>) => {
  if (data.output) server.publish(data.output);
});

addEventListener('message', ({ data }: MessageEvent<LiteSetup | 'interrupt' | (Message & { channel: string })>) => {
  if (data === 'interrupt') return interrupt();
  if ('header' in data) {
    lastClient = data.header.session as string;

    return server.handle(data, (content) => send(data.channel, replyTypeOf(data), content, data));
  }
  const cells = new Worker(new URL('./cell-worker.ts', import.meta.url), { type: 'module' });
  cells.postMessage({ ...data, port: port2, stopFlag } satisfies CellWorkerData, [port2]);
});
