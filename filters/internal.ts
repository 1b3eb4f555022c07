// What the kernel needs of the library beyond its public names.
import type { Data } from './data/data.ts';
import { lend, type RunOptions } from './execute/evaluate.ts';
import type { Control } from './graph/control.ts';
import { callsBehind, controlsIn, planOf, type Source } from './graph/node.ts';
import { NODE } from './graph/parameters.ts';

export { type RunOptions, setAmbientProgress, setAmbientSignal } from './execute/evaluate.ts';

/**
 * Computes a source and lends the result to `use`. Unlike `await`, it leaves nothing for the collector. With
 * `exterior`, the source may give only its surface.
 */
export async function borrow<T>(
  source: Source,
  { exterior, ...options }: RunOptions & { exterior?: true },
  use: (data: Data) => T | Promise<T>,
): Promise<T> {
  return lend(planOf(source[NODE]), { exterior }, options, use);
}

export interface ControlUse {
  readonly control: Control;
  readonly filter: string;
  readonly parameter: string;
}

/** The controls that a source depends on, each once, from the start of the pipeline. */
export function controlsOf(source: Source): ControlUse[] {
  const uses = new Map<Control, ControlUse>();
  for (const { plugin, given } of callsBehind(source[NODE])) {
    for (const [parameter, value] of Object.entries(given)) {
      for (const control of controlsIn(value))
        if (!uses.has(control)) uses.set(control, { control, filter: plugin.name, parameter });
    }
  }
  return [...uses.values()];
}

export interface Stage {
  readonly name: string;
  /** As they were given, controls included. */
  readonly parameters: Readonly<Record<string, unknown>>;
  /** How long its last run took, if it has run. */
  readonly milliseconds?: number;
}

export const stagesOf = (source: Source): Stage[] =>
  [...callsBehind(source[NODE])].map(({ plugin, given, milliseconds }) => ({
    name: plugin.name,
    parameters: given,
    milliseconds,
  }));
