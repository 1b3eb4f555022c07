// Moves bytes between the host and a GPU buffer. Large moves overlap their pieces in mapped staging buffers.
import { BufferPool, Usage } from './buffers.ts';
import type { Commands } from './commands.ts';

const PIECE = 16 * 2 ** 20;
const PIECES_IN_FLIGHT = 3;
const MapMode = { read: 1, write: 2 } as const;

export const wholeWords = (byteLength: number): number => 4 * Math.ceil(byteLength / 4);

export class Transfers {
  readonly #commands: Commands;
  readonly #inbound: BufferPool;
  readonly #outbound: BufferPool;

  constructor(commands: Commands) {
    this.#commands = commands;
    const options = {
      largest: PIECE,
      idleBudget: (PIECES_IN_FLIGHT + 1) * PIECE,
      beforeDestroying: () => commands.submit(),
    };
    this.#inbound = new BufferPool(commands.device, { ...options, usage: Usage.mapWrite | Usage.copyFrom });
    this.#outbound = new BufferPool(commands.device, { ...options, usage: Usage.mapRead | Usage.copyTo });
  }

  /** `bytes` is a whole number of words. */
  async upload(bytes: Uint8Array, buffer: GPUBuffer): Promise<void> {
    const commands = this.#commands;
    if (bytes.length <= PIECE) {
      // Waiting commands may still use the buffer for its last owner.
      commands.submit();
      return commands.device.queue.writeBuffer(buffer, 0, bytes);
    }
    await inPieces(this.#inbound, bytes.length, async (staging, start, size) => {
      await staging
        .mapAsync(MapMode.write, 0, size)
        .catch((error: Error) => (commands.failure ??= `The GPU failed: ${error.message}`));
      commands.assertWorking();
      new Uint8Array(staging.getMappedRange(0, size)).set(bytes.subarray(start, start + size));
      staging.unmap();
      commands.encoder().copyBufferToBuffer(staging, 0, buffer, start, size);
      commands.submit();
    });
  }

  download(buffer: GPUBuffer, byteOffset: number, into: Uint8Array): Promise<void> {
    const commands = this.#commands;
    const lead = byteOffset % 4;
    return inPieces(this.#outbound, wholeWords(lead + into.length), async (staging, start, size) => {
      commands.encoder().copyBufferToBuffer(buffer, byteOffset - lead + start, staging, 0, size);
      await commands.submitAnd(() => staging.mapAsync(MapMode.read, 0, size));
      const piece = new Uint8Array(staging.getMappedRange(0, size));
      into.set(piece.subarray(start ? 0 : lead, lead + into.length - start), start && start - lead);
      staging.unmap();
    });
  }
}

async function inPieces(
  pool: BufferPool,
  byteLength: number,
  move: (staging: GPUBuffer, start: number, size: number) => Promise<void>,
): Promise<void> {
  let next = 0;
  const lane = async (): Promise<void> => {
    const staging = await pool.acquire(Math.min(byteLength, PIECE));
    try {
      for (let start; (start = PIECE * next++) < byteLength;)
        await move(staging, start, Math.min(PIECE, byteLength - start));
    } finally {
      pool.release(staging);
    }
  };
  // No lane may go on writing after a failure has freed its target.
  const outcomes = await Promise.allSettled(
    Array.from({ length: Math.min(Math.ceil(byteLength / PIECE), PIECES_IN_FLIGHT) }, lane),
  );
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}
