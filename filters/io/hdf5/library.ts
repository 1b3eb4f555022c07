// HDF5 through h5wasm, which opens files on disk under Node, and copies of them elsewhere.
import type { Dataset, File, Group, Metadata } from 'h5wasm';
import { node } from '../../device/platform.ts';
import { type ElementType, elementTypes, type TypedArray } from '../../worklet/element-types.ts';
import type { Attribute } from '../cf/variables.ts';
import { decodeText } from '../files/bytes.ts';
import type { Draft, InputFile } from '../files/file-system.ts';
import { lastOf, slabbedArray, type StoredArray } from '../volume/arrays.ts';
import { fromHalves } from '../volume/unpack.ts';

export type { Dataset, File, Group };

const TypeClass = { integer: 0, float: 1, string: 3, enum: 8 };
let copies = 0;

const libraries = new Map<boolean, typeof import('h5wasm')>();

async function load(onDisk: boolean): Promise<typeof import('h5wasm')> {
  if (libraries.has(onDisk)) return libraries.get(onDisk)!;
  // A bundler for browsers must not follow the import of Node's build.
  const forNode = 'h5wasm/node';
  const library = (await (onDisk && node
    ? import(/* @vite-ignore */ forNode)
    : import('h5wasm'))) as typeof import('h5wasm');
  (await library.ready).activate_throwing_error_handler();
  libraries.set(onDisk, library);
  return library;
}

/** HDF5 reports its whole call stack, with the cause last. */
function explained(error: unknown): unknown {
  const message = error instanceof Error ? error.message : String(error);
  if (!message.includes('HDF5-DIAG')) return error;
  const reasons = Array.from(message.matchAll(/#\d+: .*? in \S+: (.*)/g), ([, reason]) => reason);
  const filter = reasons.find((reason) => reason.includes('required filter'));
  return new Error(message.replace(/HDF5-DIAG[^]*/, `HDF5 failed: ${filter ?? reasons.at(-1)}.`), { cause: error });
}

async function withOpen<T>(open: () => File, use: (root: File) => Promise<T>): Promise<T> {
  try {
    const root = open();
    try {
      return await use(root);
    } finally {
      root.close();
    }
  } catch (error) {
    throw explained(error);
  }
}

export async function withHdf5<T>(file: InputFile, use: (root: File) => Promise<T>): Promise<T> {
  const library = await load(!!file.nativePath);
  const path = file.nativePath ?? `/copy${copies++}`;
  if (!file.nativePath) {
    const bytes = new Uint8Array(file.size);
    await file.read(0, bytes);
    library.FS!.writeFile(path, bytes);
  }
  return withOpen(() => new library.File(path, 'r'), use).finally(() => file.nativePath ?? library.FS!.unlink(path));
}

export async function writeHdf5(draft: Draft, fill: (root: File) => Promise<void>): Promise<void> {
  const library = await load(!!draft.nativePath);
  const path = draft.nativePath ?? `/copy${copies++}`;
  try {
    await withOpen(() => new library.File(path, 'w'), fill);
    if (!draft.nativePath) draft.append(library.FS!.readFile(path));
    draft.close();
  } finally {
    if (!draft.nativePath) library.FS!.unlink(path);
  }
}

/** Undefined for what is absent or of another kind. */
export const groupIn = (parent: Group | undefined, name: string): Group | undefined =>
  memberOf(parent, name, 'Group') as Group;
export const datasetIn = (parent: Group | undefined, name: string): Dataset | undefined =>
  memberOf(parent, name, 'Dataset') as Dataset;

function memberOf(parent: Group | undefined, name: string, type: string): unknown {
  const member = parent?.get(name) as { type?: string } | null | undefined;
  return member?.type === type ? member : undefined;
}

export const holdsText = ({ metadata }: Dataset): boolean => metadata.type === TypeClass.string;

const byteCharacters = new TextDecoder('ascii').decode(Uint8Array.from(Array(256).keys()));

/** Most programs label UTF-8 as ASCII, of which the library makes a character for each byte. */
export function textsFrom(given: unknown, { cset }: Metadata): string[] {
  const byteOf = (character: string): number =>
    character > 'ÿ' ? byteCharacters.indexOf(character) : character.charCodeAt(0);
  return ([given].flat() as string[]).map((text) => (cset ? text : decodeText(Uint8Array.from(text, byteOf))));
}

function typeOf({ type, size, signed }: Metadata): ElementType | undefined {
  const whole = type === TypeClass.integer || type === TypeClass.enum;
  const name = `${whole ? (signed ? 'int' : 'uint') : type === TypeClass.float ? 'float' : ''}${8 * size}`;
  return elementTypes.find((candidate) => candidate === name.replace('float16', 'float32'));
}

/** Undefined for a dataset that does not hold numbers. */
export function arrayOf(dataset: Dataset, signal?: AbortSignal): StoredArray | undefined {
  const { shape, chunks, size } = dataset.metadata;
  const type = typeOf(dataset.metadata);
  if (!type || !shape) return undefined;
  if (shape.length === 0) return { type, shape, read: async (_, into) => void (into[0] = dataset.value as number) };
  const halves = type === 'float32' && size === 2;
  const array = slabbedArray({ type: halves ? 'uint16' : type, shape }, chunks ?? undefined, signal, (slices) => {
    // The library has no float16, but gives the bits of what it takes for integers.
    const { metadata } = dataset;
    const reader = halves
      ? Object.create(dataset, { metadata: { value: { ...metadata, type: TypeClass.integer } } })
      : dataset;
    return (reader as Dataset).slice(slices.map((slice) => [slice.start, lastOf(slice) + 1, slice.step])) as TypedArray;
  });
  return halves ? fromHalves(array) : array;
}

/** Those that hold numbers or text. */
export function attributesOf(owner: Dataset | Group): Map<string, Attribute> {
  const attributes = new Map<string, Attribute>();
  for (const [name, attribute] of Object.entries(owner.attrs)) {
    const type = typeOf(attribute.metadata);
    if ((!type && attribute.metadata.type !== TypeClass.string) || !attribute.shape) continue;
    const values = [attribute.json_value].flat();
    attributes.set(
      name,
      !type
        ? textsFrom(values, attribute.metadata).join(' ')
        : type === 'float32'
          ? Float32Array.from(values, Number)
          : values.map(Number),
    );
  }
  return attributes;
}
