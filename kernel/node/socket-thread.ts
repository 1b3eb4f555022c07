// The thread that talks to Jupyter. It stays responsive while a cell keeps the main thread busy.
import { wrap, type Endpoint } from 'comlink';
import { workerData, type MessagePort } from 'node:worker_threads';
import type { Output, SessionApi } from '../api.ts';
import { Server } from '../jupyter/server.ts';
import { Sockets, type Connection } from './sockets.ts';

export interface SocketThreadData {
  connection: Connection;
  /** Carries calls to the session, and its output: on one port, a cell's output arrives before its reply. */
  port: MessagePort;
  stopFlag: Int32Array;
  version: string;
}

/** How long a stop may go unnoticed before asking again ends the running code by force. */
const PATIENCE_MS = 1000;

const { connection, port, stopFlag, version } = workerData as SocketThreadData;
const session = wrap<SessionApi>(port as unknown as Endpoint);
const sockets = new Sockets(connection);
const server = new Server(sockets, session, {
  version,
  runtime: `Node ${process.versions.node}`,
  interrupt: () => void interrupt(),
  shutDown: () => void shutDown(),
});
let unnoticedSince: number | undefined;

async function interrupt(): Promise<void> {
  if (unnoticedSince !== undefined) {
    if (performance.now() - unnoticedSince > PATIENCE_MS) await terminateExecution();
    return;
  }
  Atomics.store(stopFlag, 0, 1);
  unnoticedSince = performance.now();
  const hint = setTimeout(() => {
    const text = 'The running code does not check for Stop. Press Stop again to end it by force.\n';
    server.publish({ type: 'stream', content: { name: 'stderr', text } });
  }, PATIENCE_MS);
  await session.interrupt();
  clearTimeout(hint);
  unnoticedSince = undefined;
}

/** The last resort, for recursion and for loops in imported code. Variables survive, but `finally` is skipped. */
async function terminateExecution(): Promise<void> {
  const { Session } = await import('node:inspector');
  const inspector = new Session();
  inspector.connectToMainThread();
  inspector.post('Runtime.terminateExecution', () => inspector.disconnect());
}

async function shutDown(): Promise<void> {
  await sockets.close();
  // The main thread exits when it sees the port close, unless it is stuck.
  Atomics.store(stopFlag, 0, 1);
  port.close();
  setTimeout(() => process.kill(process.pid, 'SIGKILL'), 2000);
}

/** A kernel must not outlive the server that started it. */
function watchParent(parent: number): void {
  const timer = setInterval(() => {
    try {
      process.kill(parent, 0);
    } catch {
      clearInterval(timer);
      void shutDown();
    }
  }, 1000);
}

port.on('message', ({ output }: { output?: Output }) => output && server.publish(output));
if (process.env.JPY_PARENT_PID) watchParent(process.ppid);
await sockets.listen((request, respond) => server.handle(request, respond));
