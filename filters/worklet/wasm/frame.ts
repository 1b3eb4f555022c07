// The module around a kernel: its memories, its parameters, and the loop over rows of items.
import { byteSizeOf } from '../element-types.ts';
import { isVector, type Kernel, type Scalar, type Type } from '../ir.ts';

/** Memory 0 holds the parameters and the scratch. */
export interface MemoryLayout {
  /** Whether each memory has 64-bit addresses. */
  readonly wide: readonly boolean[];
  /** Each array's memory. */
  readonly memoryOf: readonly number[];
}

/** Parameters are 8 bytes each: the shape, each array's address, and then the uniforms. */
export const PARAMETER_BYTES = 8;
export const SHAPE_PARAMETERS = 3;

/** Few enough that what their warm-up reads stays in a core's first cache. */
export const WARM_UP_ITEMS = 128;

/** Returns 0, or one more than the site of a fault. */
export type Run = (parameters: number, scratch: number, begin: number, end: number) => number;

export interface Sections {
  readonly perDispatch?: string;
  readonly perRow?: string;
  readonly perItem: string;
  /** Does four items at once, none of them within `margin` of a row's ends. */
  readonly perFourItems?: string;
  readonly margin?: number;
  /** These run in turn for each block of items, before the rest does. `$scratch + 4 * $item` then starts the scratch. */
  readonly warmUp?: readonly Sections[];
}

const SIGNATURE = '(param $parameters i32) (param $scratch i32) (param $item i32) (param $end i32) (result i32)';

export const wasmType = (type: Type): string =>
  isVector(type) ? 'v128' : type === 'bool' ? 'i32' : type.replace('u', 'i');

export const get = (name: string): string => `(local.get ${name})`;
export const set = (name: string, value: string): string => `(local.set ${name} ${value})`;
export const int = (value: number): string => `(i32.const ${value})`;
export const plus = (value: string, amount: number): string => (amount ? `(i32.add ${value} ${int(amount)})` : value);

/** In the text of a section, `$item`, `$x`, `$y`, `$z`, `$nx`, `$ny`, `$nz` and `$scratch` are locals. */
export class Frame {
  readonly kernel: Kernel;
  readonly #layout: MemoryLayout;
  readonly #locals = new Map<string, string>();
  readonly #imports = new Map<string, number>();

  constructor(kernel: Kernel, layout: MemoryLayout) {
    this.kernel = kernel;
    this.#layout = layout;
  }

  local(type: string, name = `$t${this.#locals.size}`): string {
    this.#locals.set(name, type);
    return name;
  }

  uniform(index: number): string {
    return this.#parameter(this.kernel.uniforms[index].type, SHAPE_PARAMETERS + this.kernel.arrays.length + index);
  }

  callMath(name: string, args: readonly string[]): string {
    this.#imports.set(name, args.length);
    return `(call $${name} ${args.join(' ')})`;
  }

  /** The byte address of a value, which `access` takes. */
  address(array: number, index: string): string {
    const shift = Math.log2(byteSizeOf(this.kernel.arrays[array].type));
    const type = this.addressType(array);
    const offset = type === 'i64' ? `(i64.extend_i32_u ${index})` : index;
    return `(${type}.add ${get(`$base${array}`)} ${shift ? `(${type}.shl ${offset} (${type}.const ${shift}))` : offset})`;
  }

  addressType(array: number): 'i32' | 'i64' {
    return this.#layout.wide[this.#layout.memoryOf[array]] ? 'i64' : 'i32';
  }

  /** The start of a memory instruction, for the value that is `after` values past the address. */
  access(instruction: string, array: number, after = 0): string {
    return `${instruction} ${this.#layout.memoryOf[array]} offset=${after * byteSizeOf(this.kernel.arrays[array].type)}`;
  }

  #parameter(type: Scalar, index: number): string {
    return `(${wasmType(type)}.load offset=${index * PARAMETER_BYTES} ${get('$parameters')})`;
  }

  module(sections: Sections): string {
    const call = (name: string, scratch: string) =>
      `(call ${name} ${get('$parameters')} ${scratch} ${get('$item')} ${get('$stop')})`;
    const shifted = `(i32.sub ${get('$scratch')} (i32.shl ${get('$item')} ${int(2)}))`;
    const { warmUp = [] } = sections;
    const inBlocks = `(func $run ${SIGNATURE} (local $stop i32) (local $fault i32)
      (loop $blocks
        ${set('$stop', plus(get('$item'), WARM_UP_ITEMS))}
        (if (i32.gt_u ${get('$stop')} ${get('$end')}) (then ${set('$stop', get('$end'))}))
        ${warmUp.map((_, step) => `(drop ${call(`$warmUp${step}`, shifted)})`).join('')}
        ${set('$fault', call('$body', get('$scratch')))}
        ${set('$item', get('$stop'))}
        (br_if $blocks (i32.and (i32.eqz ${get('$fault')}) (i32.lt_u ${get('$item')} ${get('$end')}))))
      ${get('$fault')})`;
    const functions = sections.warmUp
      ? [
          ...warmUp.map((part, step) => this.#overItems(`$warmUp${step}`, part)),
          this.#overItems('$body', sections),
          inBlocks,
        ]
      : [this.#overItems('$run', sections)];
    return `(module
      ${[...this.#imports].map(([name, arity]) => `(import "Math" "${name}" (func $${name} (param${' f64'.repeat(arity)}) (result f64)))`).join('\n')}
      ${this.#layout.wide.map((wide, at) => `(import "memories" "${at}" (memory ${wide ? 'i64 0 262144' : '0 65536'} shared))`).join('\n')}
      ${functions.join('\n')}
      (export "run" (func $run)))`;
  }

  #overItems(name: string, { perDispatch = '', perRow = '', perItem, perFourItems, margin = 0 }: Sections): string {
    for (const name of ['$x', '$y', '$z', '$rowEnd', '$lastOfFour']) this.local('i32', name);
    const shape = ['$nx', '$ny', '$nz'].map((name, at) => set(this.local('i32', name), this.#parameter('i32', at)));
    const bases = this.kernel.arrays.map(({ id }) => {
      const type = this.addressType(id);
      return set(this.local(type, `$base${id}`), this.#parameter(type, SHAPE_PARAMETERS + id));
    });
    const [item, x, y, nx, ny, end] = ['$item', '$x', '$y', '$nx', '$ny', '$end'].map(get);
    const advance = (by: number) => set('$item', plus(item, by)) + set('$x', plus(x, by));
    const endOfRow = (margin: number) => plus(`(i32.add (i32.sub ${item} ${x}) ${nx})`, -margin);
    const least = (a: string, b: string) => `(select ${a} ${b} (i32.lt_s ${a} ${b}))`;
    const fits = `(i32.le_s ${item} ${get('$lastOfFour')})`;
    const fours = `(if (i32.and ${fits} (i32.ge_s ${x} ${int(margin)})) (then
      (loop $fours ${perFourItems} ${advance(4)} (br_if $fours ${fits}))
      (br_if $row (i32.ge_s ${item} ${get('$rowEnd')}))))`;

    return `(func ${name} ${SIGNATURE}
        ${[...this.#locals].map(([name, type]) => `(local ${name} ${type})`).join(' ')}
        ${shape.join('')} ${bases.join('')} ${perDispatch}
        ${set('$x', `(i32.rem_u ${item} ${nx})`)}
        ${set('$y', `(i32.rem_u (i32.div_u ${item} ${nx}) ${ny})`)}
        ${set('$z', `(i32.div_u (i32.div_u ${item} ${nx}) ${ny})`)}
        (loop $rows
          ${set('$rowEnd', least(end, endOfRow(0)))}
          ${perFourItems ? set('$lastOfFour', plus(least(end, endOfRow(margin)), -4)) : ''}
          ${perRow}
          (block $row (loop $items
            ${perFourItems ? fours : ''}
            ${perItem}
            ${advance(1)}
            (br_if $items (i32.lt_s ${item} ${get('$rowEnd')}))))
          ${set('$x', int(0))} ${set('$y', plus(y, 1))}
          (if (i32.eq ${y} ${ny}) (then ${set('$y', int(0))} ${set('$z', plus(get('$z'), 1))}))
          (br_if $rows (i32.lt_s ${item} ${end})))
        ${int(0)})`;
  }
}
