import { addressOf, type Definition, flatten, type Local, type Operand, type Program } from '../ir.ts';
import { type Frame, get, int, type Sections, set, WARM_UP_ITEMS } from './frame.ts';
import { ScalarWriter } from './scalar.ts';
import { withWholeVectors } from './whole-vectors.ts';
import { canWiden, WideWriter } from './wide.ts';

const at = (level: Local['invariant'], definitions: readonly Definition[]): Definition[] =>
  definitions.filter(({ target }) => target.invariant === level);

/** A program as WebAssembly text. */
export const wasmSections = (frame: Frame, program: Program): Sections => ({
  ...sectionsOf(frame, program),
  warmUp: program.warmUp && warmUpSections(frame, program, program.warmUp),
});

/** Text to follow an item's statements, given the type that holds an integer and the text of an operand. */
type Ending = (type: 'i32' | 'v128', text: (operand: Operand) => string) => string;

function sectionsOf(frame: Frame, program: Program, ending: Ending = () => ''): Sections {
  const scalar = new ScalarWriter(frame, program);
  const wide = canWiden(program) ? new WideWriter(frame, scalar) : undefined;
  const body = [...at(undefined, program.prologue), ...(wide ? program.body : withWholeVectors(program))];
  const perFourItems = wide && wide.body(body) + ending('v128', (operand) => wide.operand(operand));
  const upFront = (level: 'dispatch' | 'row') =>
    scalar.statements(at(level, program.prologue)) +
    [...(wide?.splats[level] ?? [])].map(([value, name]) => set(name, value)).join('');
  const steps = flatten(body)
    .map(addressOf)
    .map((address) => (address?.kind === 'own' && Math.abs(address.dx ?? 0)) || 0);
  return {
    perDispatch: upFront('dispatch'),
    perRow: upFront('row'),
    perItem: scalar.statements(body) + ending('i32', (operand) => scalar.operand(operand)),
    perFourItems,
    margin: steps.reduce((most, step) => Math.max(most, step), 0),
  };
}

/** One pass notes each item's indices. The next only loads, so that as many loads as possible are under way. */
function warmUpSections(
  frame: Frame,
  program: Program,
  { definitions, places }: NonNullable<Program['warmUp']>,
): Sections[] {
  const note = `(i32.add ${get('$scratch')} (i32.shl ${get('$item')} ${int(2)}))`;
  const offset = (place: number, lane = 0) => `offset=${4 * (WARM_UP_ITEMS * place + lane)}`;
  const noting = sectionsOf(
    frame,
    { ...program, prologue: [...definitions], body: [], scratches: [], arrays: [] },
    (type, text) =>
      places.map(({ index }, place) => `(${type}.store ${offset(place)} ${note} ${text(index)})`).join(''),
  );
  // The values go somewhere, or their loads could be optimised away.
  const loading = (lanes: number[]) => {
    const loads = lanes.flatMap((lane) =>
      places.map(
        ({ array }, place) =>
          `(${frame.access('i32.load8_u', array.id)} ${frame.address(array.id, `(i32.load ${offset(place, lane)} ${note})`)})`,
      ),
    );
    return `(i32.store ${note} ${loads.reduce((all, load) => `(i32.or ${all} ${load})`)})`;
  };
  return [noting, { perItem: loading([0]), perFourItems: loading([0, 1, 2, 3]) }];
}
