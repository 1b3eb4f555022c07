import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import type { Zlib } from './zlib.ts';

const inflate = promisify(zlib.inflate);
const compressors = { deflate: promisify(zlib.deflate), gzip: promisify(zlib.gzip) };

export const nodeZlib: Zlib = {
  // With room to spare, a block takes one trip to the thread pool.
  inflateBlock: (bytes, size) => inflate(bytes, { chunkSize: size + 64, maxOutputLength: size + 1 }),
  // Failures reach the reader through the stream that is returned.
  inflate: (chunks) => pipeline(chunks, zlib.createUnzip({ chunkSize: 2 ** 20 }), () => {}),
  // Higher levels take several times as long, and gain little on measured or simulated numbers.
  deflate: (bytes, wrapper) => compressors[wrapper](bytes, { level: 2, chunkSize: bytes.length + 1024 }),
};
