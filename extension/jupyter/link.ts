import type { ISessionContext } from '@jupyterlab/apputils';
import type { Kernel } from '@jupyterlab/services';
import {
  VIEW_COMM_TARGET,
  VIEW_FORMAT,
  type Frame,
  type KernelMessage,
  type PageMessage,
  type ViewRequest,
} from '../../kernel/wire/view.ts';

export interface LinkListener {
  /** The kernel has been asked for the view. */
  asking(): void;
  receive(message: KernelMessage, buffers: Uint8Array[]): void;
  /** The kernel is out of reach, or no longer has the view. */
  lost(): void;
}

/** Keeps a comm open to one view, across page reloads, dropped websockets and changes of kernel. */
export class Link {
  readonly #id: string;
  readonly #session: ISessionContext;
  readonly #listener: LinkListener;
  #comm: Kernel.IComm | undefined;
  #sets = 0;
  /** The kernel that said it has no such view, which is not worth asking again. */
  #refusedBy: Kernel.IKernelConnection | undefined;

  constructor(id: string, session: ISessionContext, listener: LinkListener) {
    this.#id = id;
    this.#session = session;
    this.#listener = listener;
    for (const signal of this.#signals) signal.connect(this.#sync);
    this.#sync();
  }

  /** Whether a frame's control values are as recent as the user's. */
  isCurrent(frame: Frame): boolean {
    return frame.sets === this.#sets;
  }

  send(message: PageMessage): void {
    if (!this.#comm || this.#comm.isDisposed) return;
    if (message.type === 'set') this.#sets++;
    this.#comm.send(message);
  }

  dispose(): void {
    for (const signal of this.#signals) signal.disconnect(this.#sync);
    this.#close();
  }

  get #signals() {
    return [this.#session.kernelChanged, this.#session.connectionStatusChanged, this.#session.statusChanged];
  }

  readonly #sync = (): void => {
    const kernel = this.#session.session?.kernel;
    const usable = kernel?.connectionStatus === 'connected' && !/restarting|dead|terminating/.test(kernel.status);
    if (this.#comm && !(usable && kernel.hasComm(this.#comm.commId))) {
      this.#close();
      this.#listener.lost();
    }
    if (usable && !this.#comm && kernel !== this.#refusedBy && kernel.handleComms) this.#open(kernel);
  };

  #open(kernel: Kernel.IKernelConnection): void {
    const comm = (this.#comm = kernel.createComm(VIEW_COMM_TARGET));
    this.#sets = 0;
    comm.onMsg = ({ content, buffers = [] }) => {
      this.#listener.receive(content.data as unknown as KernelMessage, buffers.map(asBytes));
    };
    comm.onClose = () => {
      this.#forget();
      this.#refusedBy = kernel;
      this.#listener.lost();
    };
    this.#listener.asking();
    comm.open({ id: this.#id, format: VIEW_FORMAT } satisfies ViewRequest);
  }

  /** JupyterLab holds on to every comm, so a finished one must not lead to the view's arrays. */
  #forget(): Kernel.IComm | undefined {
    const comm = this.#comm;
    this.#comm = undefined;
    if (comm) comm.onMsg = comm.onClose = ignore;
    return comm;
  }

  #close(): void {
    const comm = this.#forget();
    // While the websocket is down, the message waits for it.
    const kernel = this.#session.session?.kernel;
    if (comm && !comm.isDisposed && kernel && !kernel.isDisposed && kernel.status !== 'dead') comm.close();
    comm?.dispose();
  }
}

function ignore(): void {}

function asBytes(buffer: ArrayBuffer | ArrayBufferView): Uint8Array {
  return ArrayBuffer.isView(buffer)
    ? new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength)
    : new Uint8Array(buffer);
}
