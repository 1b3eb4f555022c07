// Moves bytes between the host and the GPU. Large moves overlap their pieces in mapped staging buffers.
import { GpuMemoryError } from '../device.ts';
import { createBuffer, Usage } from './buffers.ts';
import type { Commands } from './commands.ts';

const PIECE = 16 * 2 ** 20;
const SMALL_PIECE = 2 ** 16;
const PIECES_IN_FLIGHT = 3;
const MapMode = { read: 1, write: 2 } as const;

export const wholeWords = (byteLength: number): number => 4 * Math.ceil(byteLength / 4);

export class Transfers {
  readonly #commands: Commands;
  /** Staging buffers, by their size plus their usage. */
  readonly #idle = new Map<number, GPUBuffer[]>();

  constructor(commands: Commands) {
    this.#commands = commands;
  }

  /** `bytes` is a whole number of words. */
  async upload(bytes: Uint8Array, buffer: GPUBuffer, offset: number): Promise<void> {
    const commands = this.#commands;
    if (bytes.length <= PIECE) {
      // Waiting commands may still use the range for its last owner.
      commands.submit();
      return commands.device.queue.writeBuffer(buffer, offset, bytes);
    }
    await this.#inPieces(Usage.mapWrite | Usage.copyFrom, bytes.length, async (staging, start, size) => {
      await staging
        .mapAsync(MapMode.write, 0, size)
        .catch((error: Error) => (commands.failure ??= `The GPU failed: ${error.message}`));
      commands.assertWorking();
      new Uint8Array(staging.getMappedRange(0, size)).set(bytes.subarray(start, start + size));
      staging.unmap();
      commands.encoder().copyBufferToBuffer(staging, 0, buffer, offset + start, size);
      commands.submit();
    });
  }

  download(buffer: GPUBuffer, offset: number, into: Uint8Array): Promise<void> {
    const commands = this.#commands;
    const lead = offset % 4;
    return this.#inPieces(
      Usage.mapRead | Usage.copyTo,
      wholeWords(lead + into.length),
      async (staging, start, size) => {
        commands.encoder().copyBufferToBuffer(buffer, offset - lead + start, staging, 0, size);
        await commands.submitAnd(() => staging.mapAsync(MapMode.read, 0, size));
        const piece = new Uint8Array(staging.getMappedRange(0, size));
        into.set(piece.subarray(start ? 0 : lead, lead + into.length - start), start && start - lead);
        staging.unmap();
      },
    );
  }

  async #inPieces(
    usage: number,
    byteLength: number,
    move: (staging: GPUBuffer, start: number, size: number) => Promise<void>,
  ): Promise<void> {
    const size = byteLength <= SMALL_PIECE ? SMALL_PIECE : PIECE;
    const idle = this.#idle.get(size + usage) ?? [];
    this.#idle.set(size + usage, idle);
    let next = 0;
    const lane = async (): Promise<void> => {
      const staging = idle.pop() ?? (await createBuffer(this.#commands, size, usage));
      if (!staging) throw new GpuMemoryError('The GPU has no room for a transfer.');
      for (let start; (start = size * next++) < byteLength;)
        await move(staging, start, Math.min(size, byteLength - start));
      if (idle.length < PIECES_IN_FLIGHT) idle.push(staging);
      else staging.destroy();
    };
    // No lane may go on writing after a failure has freed its target.
    const outcomes = await Promise.allSettled(
      Array.from({ length: Math.min(Math.ceil(byteLength / size), PIECES_IN_FLIGHT) }, lane),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
}
