// The arguments of `pack`, which are the same on both devices.
import type { ElementType } from '../worklet/element-types.ts';
import { type Kernel, valueTypeOf } from '../worklet/ir.ts';
import type { Launch, Packing } from './device.ts';

export const PackArray = { values: 0, words: 1, metNaN: 2 } as const;
export const PackUniform = { rowLength: 0, threshold: 1 } as const;

const kernels: Partial<Record<ElementType, Kernel>> = {};

/** One item for each word, and one row of items for each row of values. */
export function packLaunch({ values, rowLength, threshold, words, metNaN }: Packing): Launch {
  const kernel = (kernels[values.type] ??= {
    arrays: [values, words, metNaN].map(({ type }, id) => ({
      id,
      type,
      written: id !== PackArray.values,
      atomic: false,
    })),
    uniforms: [{ type: 'i32' }, { type: valueTypeOf[values.type] }],
    faults: [],
  });
  const shape = [Math.ceil(rowLength / 32), values.length / rowLength, 1] as const;
  return { kernel, columns: [values, words, metNaN], uniforms: [rowLength, threshold], shape };
}
