// What is used of the libraries that come without types.

declare module 'seek-bzip' {
  const bzip2: { decode(input: Uint8Array, output: { writeByte(byte: number): void }, multistream: boolean): void };
  export default bzip2;
}

declare module 'jpeg-lossless-decoder-js' {
  export class Decoder {
    decompress(buffer: ArrayBufferLike, offset: number, length: number): ArrayBuffer;
  }
}

declare module '@cornerstonejs/*' {
  export interface FrameDecoder {
    getEncodedBuffer(length: number): Uint8Array;
    decode(): void;
    getDecodedBuffer(): Uint8Array;
    delete(): void;
  }
  export default function load(options: {
    print(): void;
    printErr(): void;
  }): Promise<Record<string, new () => FrameDecoder>>;
}
