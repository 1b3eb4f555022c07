import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { CHUNK, inParallel } from '../files/streams.ts';
import type { Zlib } from './zlib.ts';

const [deflate, deflateRaw] = [zlib.deflate, zlib.deflateRaw].map((run) =>
  promisify<Uint8Array, zlib.ZlibOptions, Buffer>(run),
);

// Higher levels take several times as long, and gain little on measured or simulated numbers.
const level = 2;

export const nodeZlib: Zlib = {
  // Failures reach the reader through the stream that is returned.
  inflate: (chunks) => pipeline(chunks, zlib.createUnzip({ chunkSize: CHUNK }), () => {}),
  deflateBlock: (bytes) => deflate(bytes, { level, chunkSize: bytes.length + 1024 }),

  // Parts that are flushed rather than finished join into one stream, so they can be compressed side by side.
  async *gzip(bytes) {
    yield Uint8Array.of(31, 139, 8, 0, 0, 0, 0, 0, 0, 255);
    const starts = Array.from({ length: Math.ceil(bytes.length / CHUNK) || 1 }, (_, part) => part * CHUNK);
    let checksum = 0;
    yield* inParallel(starts, 8, (start) => {
      const part = bytes.subarray(start, start + CHUNK);
      const finishFlush = start === starts.at(-1) ? zlib.constants.Z_FINISH : zlib.constants.Z_SYNC_FLUSH;
      checksum = zlib.crc32(part, checksum);
      return deflateRaw(part, { level, finishFlush, chunkSize: CHUNK + 1024 });
    });
    yield new Uint8Array(Uint32Array.of(checksum, bytes.length).buffer);
  },
};
