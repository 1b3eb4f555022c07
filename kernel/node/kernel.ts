// The Node host: cells run on the main thread, next to the GPU, and the sockets on another.
import { expose, wrap, type Endpoint } from 'comlink';
import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { inspect } from 'node:util';
import { MessageChannel, Worker } from 'node:worker_threads';
import { handOver, INSPECT_OPTIONS, type Output, type Publish } from '../api.ts';
import type { Language } from '../assist/language.ts';
import { packageFolder, version } from '../cli/package.ts';

import { notebookImport, shareLibrary } from './modules.ts';
import type { SocketThreadData } from './socket-thread.ts';
import type { Connection } from './sockets.ts';

export async function startKernel(connectionFile: string): Promise<void> {
  const connection = JSON.parse(readFileSync(connectionFile, 'utf8')) as Connection;
  const stopFlag = new Int32Array(new SharedArrayBuffer(4));
  const { port1: port, port2 } = new MessageChannel();
  const workerData: SocketThreadData = { connection, port: port2, stopFlag, version };
  const sockets = new Worker(new URL('./socket-thread.ts', import.meta.url), { workerData, transferList: [port2] });
  const log = process.stderr.write.bind(process.stderr);
  sockets.on('error', (error: Error) => {
    log(`isoflux: the kernel's sockets failed: ${error.message}\n`);
    process.exit(1);
  });
  port.on('close', () => process.exit());

  await import('../../filters/worklet/register.ts');
  const { Session } = await import('../session.ts');
  const publish = (output: Output) => port.postMessage({ output }, handOver(output));
  shareLibrary(new URL('../scope.ts', import.meta.url));
  const session = new Session({
    stopFlag,
    publish,
    import: notebookImport(),
    inspect: (value) => inspect(value, INSPECT_OPTIONS),
    startLanguage(names) {
      const channel = new MessageChannel();
      const options = { workerData: { names, port: channel.port2 }, transferList: [channel.port2] };
      new Worker(new URL('./language-thread.ts', import.meta.url), options).unref();
      return wrap<Language>(channel.port1 as unknown as Endpoint);
    },
    readAsset: (name) => readFile(path.join(packageFolder, 'dist', 'standalone', name), 'utf8'),
    async list(folder) {
      const entries = await readdir(folder, { withFileTypes: true });
      return entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
    },
  });

  // Deep enough to reach the cell from inside the library.
  Error.stackTraceLimit = 50;
  capture('stdout', publish);
  capture('stderr', publish);
  process.on('uncaughtException', (error) => session.reportStray(error));
  process.on('unhandledRejection', (error) => session.reportStray(error));
  process.on('SIGINT', () => session.interrupt());
  expose(session, port as unknown as Endpoint);
}

/** Sends a stream to the notebook, and with it `console`. */
function capture(name: 'stdout' | 'stderr', publish: Publish): void {
  const decoder = new StringDecoder();
  process[name].write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    publish({ type: 'stream', content: { name, text: typeof chunk === 'string' ? chunk : decoder.write(chunk) } });
    const done = rest.find((argument) => typeof argument === 'function');
    if (done) process.nextTick(done);
    return true;
  };
}
