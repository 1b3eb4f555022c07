// The browser's host: cells run in this worker, next to WebGPU and the pool.
import { expose } from 'comlink';
import { formatWithOptions, inspect } from 'node-inspect-extracted';
import { useFileSystem } from '../../filters/io/files/file-system.ts';
import { handOver, INSPECT_OPTIONS, type Output } from '../api.ts';
import * as scope from '../scope.ts';
import { Session } from '../session.ts';
import { siteFiles } from './files.ts';
import type { CellWorkerData } from './protocol-worker.ts';

const STREAMS = { log: 'stdout', info: 'stdout', debug: 'stdout', warn: 'stderr', error: 'stderr' } as const;

function start({ port, stopFlag, ...setup }: CellWorkerData): void {
  const files = siteFiles(setup);
  useFileSystem(files);
  const publish = (output: Output) => port.postMessage({ output }, handOver(output));
  const session = new Session({
    stopFlag,
    publish,
    async import(specifier, options) {
      if (specifier === 'isoflux') return scope;
      if (URL.canParse(specifier)) return import(specifier, options);
      throw new Error(`In a browser, a cell imports 'isoflux' or a full URL, not '${specifier}'.`);
    },
    inspect: (value) => inspect(value, INSPECT_OPTIONS),
    readAsset: async (name) => (await fetch(new URL(name, import.meta.url))).text(),
    list: async (folder) =>
      files.list(folder).map((name) => name + (files.describe(`${folder}/${name}`)?.folder ? '/' : '')),
  });

  for (const [method, name] of Object.entries(STREAMS)) {
    console[method as keyof typeof STREAMS] = (...values: unknown[]) =>
      publish({ type: 'stream', content: { name, text: `${formatWithOptions(INSPECT_OPTIONS, ...values)}\n` } });
  }
  addEventListener('error', (event) => (event.preventDefault(), session.reportStray(event.error)));
  addEventListener('unhandledrejection', (event) => (event.preventDefault(), session.reportStray(event.reason)));
  expose(session, port);
}

addEventListener('message', ({ data }: MessageEvent<CellWorkerData>) => start(data), { once: true });
