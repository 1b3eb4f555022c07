import { addressOf, flatten, type Local, type Program } from '../ir.ts';
import { type Frame, type Sections, set } from './frame.ts';
import { ScalarWriter } from './scalar.ts';
import { canWiden, WideWriter } from './wide.ts';

/** A program as WebAssembly text. */
export function wasmSections(frame: Frame, program: Program): Sections {
  const scalar = new ScalarWriter(frame, program);
  const wide = canWiden(program) ? new WideWriter(frame, scalar) : undefined;
  const prologue = (level: Local['invariant']) => program.prologue.filter(({ target }) => target.invariant === level);
  const body = [...prologue(undefined), ...program.body];
  const perFourItems = wide?.body(body);
  const upFront = (level: 'dispatch' | 'row') =>
    scalar.statements(prologue(level)) +
    [...(wide?.splats[level] ?? [])].map(([value, name]) => set(name, value)).join('');
  const steps = flatten(body)
    .map(addressOf)
    .map((address) => (address?.kind === 'own' && Math.abs(address.dx ?? 0)) || 0);
  return {
    perDispatch: upFront('dispatch'),
    perRow: upFront('row'),
    perItem: scalar.statements(body),
    perFourItems,
    margin: steps.reduce((most, step) => Math.max(most, step), 0),
  };
}
