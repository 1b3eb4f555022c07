import type { Endpoint } from 'comlink';

interface NodePort {
  postMessage(message: unknown): void;
  on(event: 'message', listener: (data: unknown) => void): unknown;
}

/** One of Node's workers or ports, as Comlink wants it. Its listener stays for the life of the thread. */
export const endpointOf = (port: NodePort): Endpoint => ({
  postMessage: (message) => port.postMessage(message),
  addEventListener: (_, listener) =>
    port.on('message', (data) => (listener as EventListener)({ data } as MessageEvent)),
  removeEventListener: () => {},
});
