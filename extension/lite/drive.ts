// Answers a kernel's requests for the site's files.
import type { Contents } from '@jupyterlab/services';
import type { Drive, DriveAnswer, DriveCall } from '../../kernel/wire/lite.ts';

type AsyncDrive = { [Method in keyof Drive]: (...args: DriveCall['args']) => Promise<ReturnType<Drive[Method]>> };

/** On this channel JupyterLite's service worker passes on a request, and waits for the answer. */
const SERVICE_WORKER_CHANNEL = '/sw-api.v1';

/** Returns a function that ends the service. */
export function serveDrive(id: string, contents: Contents.IManager): () => void {
  const find = (path: string) => contents.get(path, { content: false }).catch(() => undefined);
  async function checkParent(path: string): Promise<string> {
    const parent = contents.resolvePath(path, '..');
    if ((await find(parent))?.type !== 'directory') throw new Error(`There is no such folder: ${parent}`);
    return parent;
  }
  const drive: AsyncDrive = {
    async describe(path) {
      const model = await find(path);
      return model && { folder: model.type === 'directory', stamp: `${model.size} ${model.last_modified}` };
    },
    list: async (path) =>
      ((await contents.get(path, { content: true })).content as Contents.IModel[]).map(({ name }) => name),
    async read(path) {
      const model = await find(path);
      if (!model) throw new Error(`There is no such file: ${path}`);
      if (model.type === 'directory') throw new Error('It is a folder.');
      return (await contents.get(path, { content: true, format: 'base64' })).content as string;
    },
    async write(path, content) {
      await checkParent(path);
      if ((await find(path))?.type === 'directory') throw new Error('A folder has that name.');
      await contents.save(path, { type: 'file', format: 'base64', content });
    },
    async makeFolder(path) {
      const made = await contents.newUntitled({ path: await checkParent(path), type: 'directory' });
      await contents.rename(made.path, path);
    },
    remove: (path) => contents.delete(path),
  };

  const channel = new BroadcastChannel(SERVICE_WORKER_CHANNEL);
  channel.onmessage = async ({ data: { browsingContextId, requestId, data } }) => {
    if (browsingContextId !== id) return;
    const { method, args } = data as DriveCall;
    const response: DriveAnswer = await drive[method](contents.resolvePath('', `./${args[0]}`), args[1]).then(
      (value) => ({ value }),
      (error: Error) => ({ error: error.message }),
    );
    channel.postMessage({ browsingContextId, requestId, response });
  };
  return () => channel.close();
}
