// Registers the kernel with JupyterLite. This is an extension of its own, because JupyterLab lacks these services.
import type { JupyterFrontEnd, JupyterFrontEndPlugin } from '@jupyterlab/application';
import type { KernelMessage } from '@jupyterlab/services';
import { IKernelClient, IKernelSpecs, type IKernel } from '@jupyterlite/services';
import { Signal } from '@lumino/signaling';
import type { LiteSetup } from '../../kernel/wire/lite.ts';
import { serveDrive } from './drive.ts';

/** Passes Jupyter's messages to a worker. It never waits for an answer, so controls work while a cell runs. */
class WorkerKernel implements IKernel {
  readonly id: string;
  readonly name: string;
  readonly location: string;
  readonly ready = Promise.resolve();
  readonly disposed = new Signal<this, void>(this);
  isDisposed = false;
  readonly #worker: Worker;
  readonly #endDrive: () => void;

  constructor({ serviceManager }: JupyterFrontEnd, { id, name, location, sendMessage }: IKernel.IOptions) {
    this.id = id;
    this.name = name;
    this.location = location;
    const site = new URL(serviceManager.serverSettings.baseUrl, document.baseURI).href;
    const setup: LiteSetup = { folder: location, driveUrl: `${site}api/drive`, driveId: crypto.randomUUID() };
    this.#endDrive = serveDrive(setup.driveId, serviceManager.contents);
    this.#worker = new Worker(`${site}isoflux/protocol-worker.js`, { type: 'module' });
    this.#worker.onmessage = ({ data }) => sendMessage(data as KernelMessage.IMessage);
    this.#worker.postMessage(setup);
  }

  async handleMessage(message: KernelMessage.IMessage): Promise<void> {
    this.#worker.postMessage(message);
  }

  interrupt(): void {
    this.#worker.postMessage('interrupt');
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    this.#worker.terminate();
    this.#endDrive();
    this.disposed.emit();
  }
}

/** A worker reaches the service worker only if that was in control when the worker started. */
function serviceWorkerInControl(): Promise<unknown> {
  return new Promise((resolve) => {
    if (navigator.serviceWorker?.controller !== null) resolve(undefined);
    navigator.serviceWorker?.addEventListener('controllerchange', resolve, { once: true });
    // After a forced reload it never is. Cells still run, and reading a file says what to do.
    setTimeout(resolve, 5000);
  });
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: 'isoflux-lite:kernel',
  description: 'Runs the Isoflux kernel in web workers.',
  autoStart: true,
  requires: [IKernelSpecs, IKernelClient],
  activate(app, specs: IKernelSpecs, client: IKernelClient) {
    specs.register({
      spec: { name: 'isoflux', display_name: 'Isoflux (TypeScript)', language: 'typescript', argv: [], resources: {} },
      create: (options) => serviceWorkerInControl().then(() => new WorkerKernel(app, options)),
    });
    // JupyterLite does not tell a kernel of Stop.
    const interruptOther = client.interrupt.bind(client);
    client.interrupt = async (id) => {
      const kernel = await client.getModel(id);
      return kernel instanceof WorkerKernel ? kernel.interrupt() : interruptOther(id);
    };
  },
};

export default plugin;
