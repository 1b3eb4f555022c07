// Indexed reads and writes.
import { type ArrayArgument, byteSizeOf } from '../element-types.ts';
import {
  type Address,
  type ArrayBinding,
  type AtomicOperator,
  is64Bit,
  type Operand,
  type Scalar,
  valueTypeOf,
} from '../ir.ts';
import { type Builder, constantOf } from './builder.ts';
import { specialise } from './builtins.ts';
import { convert, numeric, toWhole } from './conversions.ts';
import { itemsOf, member } from './members.ts';
import { choose } from './merge.ts';
import { binary } from './operators.ts';
import { typeAt } from './places.ts';
import {
  type ArrayValue,
  type Builtin,
  describe,
  isUntyped,
  literal,
  type ScratchValue,
  type Value,
} from './values.ts';

/** The values that one item's own arrays may hold in all. */
export const MAX_SCRATCH = 1024;

const typeOfArray = (array: ArrayArgument) => array.type;

function bindingOf(b: Builder, { slot, name, access }: ArrayValue): ArrayBinding {
  const { arrays } = b.program;
  let binding = arrays.find((array) => array.slot === slot.index);
  if (!binding) {
    const type = b.environment.assume(slot, typeOfArray);
    arrays.push(
      (binding = { id: arrays.length, name, type, access, slot: slot.index, stride: 0, written: false, atomic: false }),
    );
  }
  return binding;
}

function checkedIndex(b: Builder, index: Value, length: Value, name: string): Operand {
  const whole = toWhole(b, index, 'An index');
  const operand = convert(b, whole, 'i32');
  if (whole.kind === 'constant' && length.kind === 'literal') {
    if (whole.value < 0 || whole.value >= length.value) b.fail(`Index ${whole.value} is outside ${name}.`);
  } else if (b.checked) {
    const unsigned = is64Bit(whole.type) ? 'u64' : 'u32';
    const test = b.op('ge', 'bool', convert(b, whole, unsigned), convert(b, length, unsigned));
    const site = b.program.faults.push(b.locate(`An index is outside ${name}.`)) - 1;
    b.emit({ kind: 'if', test, whenTrue: [{ kind: 'fault', site }], whenFalse: [] });
  }
  return operand;
}

function setStride(b: Builder, array: ArrayBinding, stride: number, offset: number): void {
  if (stride < 1 || offset < 0 || offset >= stride || (array.stride || stride) !== stride) {
    const advice = array.access === 'stencil' ? 'Use neighbor(), or declare' : 'Declare';
    b.fail(
      `"${array.name}" is indexed here by something other than the item, or n * item + c with one constant n. ${advice} it 'gather' to read anywhere, or 'scatter' to write anywhere.`,
    );
  }
  array.stride = stride;
}

export function addressIn(b: Builder, value: ArrayValue | ScratchValue, index: Value): Address {
  const length = member(b, value, 'length');
  if (value.kind === 'scratch')
    return { kind: 'scratch', scratch: value.scratch, index: checkedIndex(b, index, length, 'the array') };
  const array = bindingOf(b, value);
  if (value.access === 'gather' || value.access === 'scatter') {
    return { kind: 'indexed', array, index: checkedIndex(b, index, length, `"${value.name}"`) };
  }
  const { scale = 0, offset = 0 } = (index.kind === 'local' && index.affine) || {};
  setStride(b, array, scale, offset);
  return { kind: 'own', array, offset };
}

const typeIn = (address: Address): Scalar =>
  address.kind === 'scratch' ? address.scratch.type : valueTypeOf[address.array.type];

function load(b: Builder, address: Address): Operand {
  const loaded = b.define(typeIn(address), { op: 'load', address });
  loaded.narrow = address.kind !== 'scratch' && byteSizeOf(address.array.type) < 4;
  return loaded;
}

export function loadIndexed(b: Builder, value: Value, index: Value): Value {
  if (index.kind === 'static') return member(b, value, String(index.value));
  if (value.kind === 'array' || value.kind === 'scratch') {
    const address = addressIn(b, value, index);
    return load(b, address);
  }
  if (value.kind !== 'tuple' && value.kind !== 'object') b.fail(`A worklet cannot index ${describe(value)}.`);
  if (index.kind === 'literal') return member(b, value, String(index.value));
  const items = itemsOf(b, value);
  if (items.length === 0) b.fail('This list is empty.');
  const position = checkedIndex(b, index, literal(items.length), 'the list');
  return items.reduce((earlier, item, at) =>
    choose(
      b,
      binary(b, '===', position, literal(at)),
      () => item,
      () => earlier,
    ),
  );
}

export function storeIndexed(b: Builder, target: Value, index: Value, value: Value): void {
  if (target.kind === 'tuple' && target.site) {
    // The next pass makes this literal an array.
    for (const item of [...target.items, value]) typeAtNextPass(b, target.site, item);
    return;
  }
  if (target.kind !== 'array' && target.kind !== 'scratch')
    b.fail(`A worklet cannot change ${describe(target)} that it did not make.`);
  if (target.kind === 'array' && (target.access === 'gather' || target.access === 'stencil')) {
    b.fail(
      `"${target.name}" is a ${target.access} array, which can only be read. Write to an 'element' or 'scatter' array.`,
    );
  }
  const address = addressIn(b, target, index);
  if (address.kind !== 'scratch') address.array.written = true;
  else if (target.kind === 'scratch' && target.site) typeAt(b, target.site, numeric(b, value), address.scratch.type);
  b.emit({ kind: 'store', address, value: convert(b, numeric(b, value), typeIn(address)) });
}

function typeAtNextPass(b: Builder, site: string, item: Value): void {
  const number = numeric(b, item);
  b.types.record(site, isUntyped(number) ? 'whole' : number.type);
}

export function newScratch(b: Builder, type: Scalar, length: number, site?: string): ScratchValue {
  const { scratches } = b.program;
  if (scratches.reduce((sum, scratch) => sum + scratch.length, length) > MAX_SCRATCH) {
    b.fail(`An item's own arrays can hold ${MAX_SCRATCH} values in all.`);
  }
  const scratch = { id: scratches.length, type, length };
  scratches.push(scratch);
  return { kind: 'scratch', scratch, site };
}

/** An array literal. It is a tuple unless an earlier pass saw it written to. */
export function arrayLiteral(b: Builder, items: Value[]): Value {
  const site = `${b.site}[]`;
  if (!b.types.has(site)) return { kind: 'tuple', items, site };
  const scratch = newScratch(b, b.types.assume(site, 'whole') as Scalar, items.length, site);
  items.forEach((item, index) => storeIndexed(b, scratch, literal(index), item));
  return scratch;
}

export const neighbor: Builtin['call'] = (b: Builder, [value, ...rest]) => {
  if (value?.kind !== 'array' || value.access !== 'stencil')
    b.fail('neighbor() reads an array that is declared with stencil(radius).');
  const [dx = 0, dy = 0, dz = 0, offset = 0, stride = 1] = rest.map((arg) => {
    const fixed = specialise(b, arg);
    return fixed.kind === 'literal' && Number.isInteger(fixed.value)
      ? fixed.value
      : b.fail('neighbor() takes constant whole numbers.');
  });
  if (Math.max(Math.abs(dx), Math.abs(dy), Math.abs(dz)) > value.radius) {
    b.fail(`This neighbour is beyond the radius of "${value.name}", which is ${value.radius}.`);
  }
  const array = bindingOf(b, value);
  setStride(b, array, stride, offset);
  array.periodic = value.periodic;
  const stepWithin = (step: number, at: 'y' | 'z'): Operand => {
    if (step === 0) return constantOf('i32', 0);
    const room =
      step < 0
        ? b.op('neg', 'i32', b.input(at))
        : b.op('sub', 'i32', b.op('sub', 'i32', b.input(`n${at}`), constantOf('i32', 1)), b.input(at));
    const whole = constantOf('i32', step);
    if (!value.periodic?.includes(at)) return b.op(step < 0 ? 'max' : 'min', 'i32', whole, room);
    const around = b.op(step < 0 ? 'add' : 'sub', 'i32', whole, b.input(`n${at}`));
    return b.op('select', 'i32', b.op(step < 0 ? 'lt' : 'gt', 'bool', whole, room), around, whole);
  };
  const rows = b.op('add', 'i32', stepWithin(dy, 'y'), b.op('mul', 'i32', stepWithin(dz, 'z'), b.input('ny')));
  const address: Address = { kind: 'own', array, offset, dx, dy, shift: b.op('mul', 'i32', rows, b.input('nx')) };
  return load(b, address);
};

export const atomic =
  (name: AtomicOperator): Builtin['call'] =>
  (b: Builder, [target, index, value]) => {
    if (
      !value ||
      target.kind !== 'array' ||
      target.access !== 'scatter' ||
      !bindingOf(b, target).type.endsWith('int32')
    ) {
      b.fail("An atomic takes an int32 or uint32 'scatter' array, an index and a value.");
    }
    Object.assign(bindingOf(b, target), { written: true, atomic: true });
    const address = addressIn(b, target, index);
    const type = typeIn(address);
    return b.define(type, { op: 'atomic', name, address, args: [convert(b, toWhole(b, value, 'An atomic'), type)] });
  };
