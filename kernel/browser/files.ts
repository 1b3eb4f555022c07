// The site's files, for readers and writers. A synchronous request is the one way to wait that needs no isolation.
import { fileInMemory, type FileSystem } from '../../filters/io/files/file-system.ts';
import type { Drive, DriveAnswer, LiteSetup } from '../wire/lite.ts';

export function siteFiles({ folder, driveUrl, driveId }: LiteSetup): FileSystem {
  function call<Method extends keyof Drive>(method: Method, path: string, content?: string) {
    const request = new XMLHttpRequest();
    const data = { method, args: [path.startsWith('/') ? path : `${folder}/${path}`, content] };
    request.open('POST', driveUrl, false);
    request.send(JSON.stringify({ browsingContextId: driveId, requestId: crypto.randomUUID(), data }));
    if (request.status !== 200) throw new Error("The site's files need JupyterLite's service worker. Reload the page.");
    const { value, error } = JSON.parse(request.responseText) as DriveAnswer;
    if (error !== undefined) throw new Error(error);
    return value as ReturnType<Drive[Method]>;
  }

  return {
    describe: (path) => call('describe', path),
    list: (path) => call('list', path),
    open: (path) => fileInMemory(Uint8Array.fromBase64(call('read', path))),
    draft(path) {
      const chunks: Uint8Array<ArrayBuffer>[] = [];
      return {
        append: (bytes) => void chunks.push(bytes.slice()),
        close() {},
        publish() {
          const bytes = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
          chunks.reduce((offset, chunk) => (bytes.set(chunk, offset), offset + chunk.length), 0);
          call('write', path, bytes.toBase64());
        },
        discard() {},
      };
    },
    makeFolder(path) {
      if (call('describe', path)?.folder) return () => {};
      call('makeFolder', path);
      return () => {
        if (call('list', path).length === 0) call('remove', path);
      };
    },
  };
}
