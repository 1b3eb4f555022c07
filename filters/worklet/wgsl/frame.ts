// The shader around a kernel: its bindings, its parameters, and access to arrays of every element type.
import { byteSizeOf } from '../element-types.ts';
import { type Kernel, type Scalar, valueTypeOf } from '../ir.ts';

export const WORKGROUP_SIZE = 256;

/** Parameters are 32-bit words: the shape, the number of items, each array's first index, and then the uniforms. */
export const SHAPE_WORDS = 4;

export const parameterWords = ({ arrays, uniforms }: Kernel): number =>
  4 * Math.ceil((SHAPE_WORDS + arrays.length + uniforms.length) / 4);

/** Binding 0 is the parameters. Then come the pages of each storage in turn, and last the fault word if there is one. */
export interface BindingLayout {
  /** Each array's storage. Arrays that share one share its bindings, since bindings may not overlap. */
  readonly storageOf: readonly number[];
  readonly pageCounts: readonly number[];
  /** A power of two. */
  readonly wordsPerPage: number;
}

/** In the text of `main`, `item`, `count`, `nx`, `ny`, `nz`, `group` and `thread` are u32 values. */
export class Frame {
  readonly #kernel: Kernel;
  readonly #layout: BindingLayout;
  readonly #functions = new Map<string, string>();

  constructor(kernel: Kernel, layout: BindingLayout) {
    this.#kernel = kernel;
    this.#layout = layout;
  }

  uniform(index: number): string {
    return `bitcast<${this.#kernel.uniforms[index].type}>(${this.#word(SHAPE_WORDS + this.#kernel.arrays.length + index)})`;
  }

  /** Adds a function to the shader, and gives its name. */
  define(name: string, rest: string): string {
    this.#functions.set(name, `fn ${name}${rest}`);
    return name;
  }

  load(array: number, index: string): string {
    const { type, bits, first, word, shift, storage } = this.#describe(array);
    const read = this.#onWord(
      storage,
      word,
      (place) => `return bitcast<${type}>(${this.#isAtomic(storage) ? `atomicLoad(&${place})` : place});`,
    );
    const whole = this.define(`word${array}`, `(at: u32) -> ${type} { ${read} }`);
    const isSigned = this.#kernel.arrays[array].type[0] === 'i';
    const value =
      bits === 32
        ? `${whole}(at)`
        : `i32(extractBits(bitcast<${isSigned ? 'i32' : 'u32'}>(${whole}(at)), ${shift}, ${bits}u))`;
    return `${this.define(`load${array}`, `(index: u32) -> ${type} { let at = ${first} + index; return ${value}; }`)}(${index})`;
  }

  store(array: number, index: string, value: string): string {
    const { type, bits, first, word, shift, storage } = this.#describe(array);
    const stored = this.#wordType(storage);
    const write = this.#onWord(storage, word, (place) => {
      if (bits === 32)
        return this.#isAtomic(storage)
          ? `atomicStore(&${place}, bitcast<${stored}>(value));`
          : `${place} = bitcast<u32>(value);`;
      // Other threads own the rest of the word.
      const mask = `${2 ** bits - 1}u`;
      return `atomicAnd(&${place}, ${stored}(~(${mask} << ${shift}))); atomicOr(&${place}, ${stored}((u32(value) & ${mask}) << ${shift}));`;
    });
    return `${this.define(`store${array}`, `(index: u32, value: ${type}) { let at = ${first} + index; ${write} }`)}(${index}, ${value});`;
  }

  atomic(name: string, array: number, index: string, value: string): string {
    const { type, first, word, storage } = this.#describe(array);
    const operation = `atomic${name[0].toUpperCase()}${name.slice(1)}`;
    const stored = `${this.#wordType(storage)}(value)`;
    const update = this.#onWord(storage, word, (place) =>
      name === 'claim'
        ? // The weak exchange may fail for no reason.
          `var met = atomicCompareExchangeWeak(&${place}, 0, ${stored});
          while (!met.exchanged && met.old_value == 0) { met = atomicCompareExchangeWeak(&${place}, 0, ${stored}); }
          return ${type}(met.old_value);`
        : `return ${type}(${operation}(&${place}, ${stored}));`,
    );
    return `${this.define(`${operation}${array}`, `(index: u32, value: ${type}) -> ${type} { let at = ${first} + index; ${update} }`)}(${index}, ${value})`;
  }

  shader({
    main,
    directives = '',
    declarations = '',
    builtins = '',
    threads = WORKGROUP_SIZE,
  }: Partial<Record<'main' | 'directives' | 'declarations' | 'builtins', string> & { threads: number }>): string {
    // Storages share buffers, and one dispatch may not bind a buffer in two modes.
    const bindings = this.#layout.pageCounts.flatMap((pages, storage) => {
      const element = this.#isAtomic(storage) ? `atomic<${this.#wordType(storage)}>` : 'u32';
      return Array.from({ length: pages }, (_, page) => [
        `page${storage}_${page}`,
        'storage, read_write',
        `array<${element}>`,
      ]);
    });
    bindings.unshift(['parameters', 'uniform', `array<vec4u, ${parameterWords(this.#kernel) / 4}>`]);
    if (this.#kernel.faults.length > 0) bindings.push(['fault', 'storage, read_write', 'atomic<u32>']);
    return `${directives}
${bindings.map(([name, space, type], at) => `@group(0) @binding(${at}) var<${space}> ${name}: ${type};`).join('\n')}
${declarations}
${[...this.#functions.values()].join('\n')}
@compute @workgroup_size(${threads})
fn main(@builtin(workgroup_id) groupId: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32, ${builtins}) {
${bindings.map(([name]) => `_ = &${name};`).join(' ')}
${['nx', 'ny', 'nz', 'count'].map((name, at) => `let ${name} = ${this.#word(at)};`).join(' ')}
let group = groupId.y * groups.x + groupId.x;
let item = group * ${threads}u + thread;
${main}
}`;
  }

  #word(at: number): string {
    return `parameters[${at >> 2}][${at & 3}]`;
  }

  #describe(array: number): {
    type: Scalar;
    bits: number;
    storage: number;
    first: string;
    word: string;
    shift: string;
  } {
    const { type } = this.#kernel.arrays[array];
    const perWord = 4 / byteSizeOf(type);
    return {
      type: valueTypeOf[type],
      bits: 32 / perWord,
      storage: this.#layout.storageOf[array],
      first: this.#word(SHAPE_WORDS + array),
      word: perWord === 1 ? 'at' : `(at >> ${Math.log2(perWord)}u)`,
      shift: `((at & ${perWord - 1}u) * ${32 / perWord}u)`,
    };
  }

  #arraysIn(storage: number): Kernel['arrays'] {
    return this.#kernel.arrays.filter(({ id }) => this.#layout.storageOf[id] === storage);
  }

  #isAtomic(storage: number): boolean {
    return this.#arraysIn(storage).some(({ atomic, written, type }) => atomic || (written && byteSizeOf(type) < 4));
  }

  #wordType(storage: number): 'i32' | 'u32' {
    return this.#arraysIn(storage).some(({ atomic, type }) => atomic && type === 'int32') ? 'i32' : 'u32';
  }

  #onWord(storage: number, word: string, act: (place: string) => string): string {
    const { pageCounts, wordsPerPage } = this.#layout;
    if (pageCounts[storage] === 1) return act(`page${storage}_0[${word}]`);
    const cases = Array.from({ length: pageCounts[storage] }, (_, page) => {
      return `${page ? `case ${page}u` : 'default'} { ${act(`page${storage}_${page}[${word} & ${wordsPerPage - 1}u]`)} }`;
    });
    return `switch ${word} >> ${Math.log2(wordsPerPage)}u { ${cases.join(' ')} }`;
  }
}
