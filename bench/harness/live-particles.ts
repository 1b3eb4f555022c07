// How many frames of live particles a kernel delivers to a client that takes each at once, and its memory meanwhile.
import { randomUUID } from 'node:crypto';
import { VIEW_COMM_TARGET, VIEW_MIME_TYPE } from '../../kernel/wire/view.ts';

interface Message {
  content: { data?: Record<string, unknown> };
}

/** The tests' Jupyter client, which has no types of its own. */
interface Client {
  readonly messages: Message[];
  run(code: string, options: object): Promise<{ outputs: Message[] }>;
  value(code: string): Promise<string>;
  send(type: string, content: object): void;
  next(accepts: (message: Message) => boolean): Promise<Message>;
  close(): Promise<void>;
}

const CLIENT = '../../test/support/kernel.ts';

export async function timeLiveParticles(folder: string, count: number, frames: number): Promise<string> {
  const { startKernel } = (await import(CLIENT)) as { startKernel: (folder: string) => Promise<Client> };
  const kernel = await startKernel(folder);
  try {
    const code = `particles(await abcFlow({ size: 128 }), { periodic: 'xyz', count: ${count} })`;
    const { outputs } = await kernel.run(code, { cellId: 'live' });
    const data = outputs.map(({ content }) => content.data?.[VIEW_MIME_TYPE]).find(Boolean);
    const comm_id = randomUUID();
    kernel.send('comm_open', { comm_id, target_name: VIEW_COMM_TARGET, data });
    async function receive(number: number): Promise<{ rate: number; mebibytes: string }> {
      const start = performance.now();
      for (let left = number; left > 0; left--) {
        await kernel.next(({ content }) => content.data?.type === 'frame');
        kernel.messages.length = 0;
        if (left > 1) kernel.send('comm_msg', { comm_id, data: { type: 'drawn' } });
      }
      const rate = (1000 * number) / (performance.now() - start);
      const mebibytes = await kernel.value('Math.round(process.memoryUsage.rss() / 2 ** 20)');
      kernel.send('comm_msg', { comm_id, data: { type: 'drawn' } });
      return { rate, mebibytes };
    }
    const [before, after] = [await receive(500), await receive(frames)];
    return `${count} live particles: ${after.rate.toFixed(1)} frames a second. The kernel has ${before.mebibytes} MiB before ${frames} frames, and ${after.mebibytes} after.`;
  } finally {
    await kernel.close();
  }
}
