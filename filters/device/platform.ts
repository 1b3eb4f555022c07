// What differs between Node and a browser.

export const node = globalThis.process?.versions?.node ? globalThis.process : undefined;

export const coreCount = (): number =>
  node?.getBuiltinModule('node:os').availableParallelism() ??
  (globalThis.crossOriginIsolated ? navigator.hardwareConcurrency : 1);

let memoryLimit: number | undefined;

export function physicalMemory(): number {
  if (!node) return Infinity;
  return (memoryLimit ??= Math.min(node.getBuiltinModule('node:os').totalmem(), node.constrainedMemory() || Infinity));
}

/** Lets timers and messages run. */
export const nextTask = (): Promise<void> =>
  new Promise((resolve) => {
    if (node) return void setImmediate(resolve);
    // A browser delays nested timers.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });

let collector: (() => void) | undefined;

/** Runs a full collection where the platform allows it. */
export function collectGarbage(): void {
  if (!node) return;
  if (!collector) {
    node.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc');
    collector = node.getBuiltinModule('node:vm').runInNewContext('gc') as () => void;
  }
  collector();
}
