// From a worklet and the arguments of one dispatch to a program in the IR.
import type { Declaration, Worklet } from '../define.ts';
import { ArrayArgument } from '../element-types.ts';
import { ARGUMENTS_SLOT, BODY_SLOT, Environment, type Slot } from '../environment.ts';
import type { Program } from '../ir.ts';
import { prune } from '../prune.ts';
import { WorkletError } from '../source.ts';
import { Builder } from './builder.ts';
import { specialise } from './builtins.ts';
import { inline } from './calls.ts';
import { fromHost } from './host.ts';
import { warmUpOf } from './prefetch.ts';
import { type Closure, describe, isUndefined, type Value } from './values.ts';
import { VariableTypes } from './variable-types.ts';

const MAX_PASSES = 12;

const has64BitArray = (args: object): boolean =>
  Object.values(args).some((value) => value instanceof ArrayArgument && value.type.endsWith('64'));

export function lower(worklet: Worklet, args: object): { program: Program; slots: readonly Slot[]; values: unknown[] } {
  const types = new VariableTypes();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const environment = new Environment(args, worklet.body);
    const real = environment.assume(environment.slots[ARGUMENTS_SLOT], has64BitArray) ? 'f64' : 'f32';
    const b = new Builder(environment, types, real, worklet.checked);
    try {
      lowerBody(b, worklet);
    } catch (error) {
      // An error may come from a type that this pass assumed wrongly.
      if (!(error instanceof WorkletError) || types.settle({ complete: false })) throw error;
      continue;
    }
    if (!types.settle({ complete: true })) continue;
    if (types.conflict) throw new WorkletError(types.conflict);
    const { program } = b;
    const warmUp = warmUpOf(b);
    const used = prune(program.prologue, program.body);
    return {
      program: {
        ...program,
        checked: worklet.checked,
        warmUp,
        variables: program.variables.filter(({ id }) => used.has(id)),
      },
      slots: environment.slots,
      values: environment.values,
    };
  }
  throw new WorkletError(
    "The types of this worklet's variables do not settle. Convert their values with i32(x), u32(x) or f32(x).",
  );
}

function lowerBody(b: Builder, { signature }: Worklet): void {
  const body = fromHost(b, b.environment.slots[BODY_SLOT], 'this function') as Closure;
  b.position = { source: body.names.source, node: body.node };
  const args = Object.entries(signature).map(([name, declaration]) => [name, argument(b, name, declaration)] as const);
  const at = (['x', 'y', 'z'] as const).map((name) => [name, b.input(name)] as const);
  inline(b, body, [
    { kind: 'record', fields: new Map(args) },
    b.input('item'),
    { kind: 'record', fields: new Map(at) },
  ]);
}

function argument(b: Builder, name: string, declaration: Declaration): Value {
  const value = fromHost(b, b.environment.member(b.environment.slots[ARGUMENTS_SLOT], name), name);
  const access = typeof declaration === 'string' ? declaration : declaration.access;
  const refuse = (expected: string): never => {
    throw new WorkletError(`The argument "${name}" must be ${expected}, not ${describe(value)}.`);
  };
  if (access === 'uniform') return value;
  if (access === 'boolean')
    return value.kind === 'static' && typeof value.value === 'boolean' ? value : refuse('true or false');
  if (access === 'number' || access === 'constant') {
    if (value.kind !== 'host') refuse('a number');
    return access === 'number' ? value : specialise(b, value);
  }
  if (isUndefined(value)) return value;
  if (value.kind !== 'array') return refuse('a column');
  return { ...value, ...(typeof declaration === 'object' && declaration), access };
}
