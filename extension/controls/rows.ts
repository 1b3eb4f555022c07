// The inputs for each kind of control. They are the browser's own, so they work by keyboard.
import type { ControlState, Handle } from '../../kernel/wire/view.ts';
import { element } from '../dom.ts';

type Value = ControlState['value'];
type State<Kind> = Extract<ControlState, { kind: Kind }>;
type Change<T> = (value: T, moving: boolean) => void;

export interface Row<T = Value> {
  inputs: HTMLElement[];
  show(value: T): void;
  /** Called when the kernel has caught up with the user. */
  settled?(): void;
  stop?(): void;
}

export function makeRow(state: ControlState, change: Change<Value>): Row {
  switch (state.kind) {
    case 'slider':
      return slider(state, state.label, change);
    case 'range':
      return range(state, change);
    case 'checkbox':
      return checkbox(state, change);
    case 'select':
      return select(state, change);
    case 'player':
      return player(state, change);
    default:
      return handle(state, change);
  }
}

/** A box for typing an exact value. What is not a number is put back. */
function numberBox(ariaLabel: string, change: (value: number) => void): Row<number> {
  const box = element('input', { type: 'number', step: 'any', ariaLabel });
  let shown: number | undefined;
  const write = () => (box.value = String(Number(shown!.toPrecision(10))));
  box.addEventListener('change', () => {
    if (Number.isFinite(box.valueAsNumber)) change(box.valueAsNumber);
    write();
  });
  return {
    inputs: [box],
    show(value) {
      // A frame must not wipe out what is being typed.
      if (value === shown) return;
      shown = value;
      write();
    },
  };
}

type Limits = Pick<State<'slider'>, 'min' | 'max' | 'step'>;

function thumb({ min, max, step }: Limits, ariaLabel: string, change: Change<number>): Row<number> {
  const input = element('input', { type: 'range', min: String(min), max: String(max), step: String(step), ariaLabel });
  let held = false;
  let dragged = false;
  const letGo = () => {
    if (dragged) change(input.valueAsNumber, false);
    held = dragged = false;
  };
  input.addEventListener('pointerdown', () => (held = true));
  for (const type of ['pointerup', 'pointercancel', 'blur']) input.addEventListener(type, letGo);
  input.addEventListener('input', () => change(input.valueAsNumber, (dragged = held)));
  return { inputs: [input], show: (value) => void (input.value = String(value)) };
}

function slider(limits: Limits, label: string, change: Change<number>): Row<number> {
  const parts = [
    thumb(limits, label, change),
    numberBox(label, (value) => change(Math.min(Math.max(value, limits.min), limits.max), false)),
  ];
  return { inputs: parts.flatMap((part) => part.inputs), show: (value) => parts.forEach((part) => part.show(value)) };
}

function range(state: State<'range'>, change: Change<[number, number]>): Row<[number, number]> {
  let [low, high] = state.value;
  // Either end pushes the other along.
  const ends = [
    slider(state, `${state.label}, low`, (value, moving) => change([value, Math.max(value, high)], moving)),
    slider(state, `${state.label}, high`, (value, moving) => change([Math.min(value, low), value], moving)),
  ];
  return {
    inputs: ends.flatMap((end) => end.inputs),
    show(value) {
      [low, high] = value;
      ends.forEach((end, index) => end.show(value[index]));
    },
  };
}

function checkbox({ label }: State<'checkbox'>, change: Change<boolean>): Row<boolean> {
  const input = element('input', { type: 'checkbox', ariaLabel: label, onchange: () => change(input.checked, false) });
  return { inputs: [input], show: (value) => void (input.checked = value) };
}

function select({ label, choices }: State<'select'>, change: Change<number>): Row<number> {
  const options = choices.map((choice) => element('option', {}, choice));
  const input = element('select', { ariaLabel: label, onchange: () => change(input.selectedIndex, false) }, ...options);
  return { inputs: [input], show: (value) => void (input.selectedIndex = value) };
}

/** Steps on only when the last step has been drawn, so that none is skipped. */
function player({ label, choices, fps }: State<'player'>, change: Change<number>): Row<number> {
  const button = element('button', { type: 'button' }, 'Play');
  const position = thumb({ min: 0, max: choices.length - 1, step: 1 }, label, change);
  const readout = element('output');
  let index = 0;
  let playing = false;
  let steppedAt = 0;
  let timer: number | undefined;
  const step = () => {
    steppedAt = performance.now();
    change((index + 1) % choices.length, true);
  };
  const setPlaying = (on: boolean) => {
    playing = on;
    button.textContent = on ? 'Pause' : 'Play';
    clearTimeout(timer);
  };
  button.addEventListener('click', () => {
    setPlaying(!playing);
    if (playing) step();
    else change(index, false);
  });
  return {
    inputs: [button, ...position.inputs, readout],
    show(value) {
      position.show((index = value));
      readout.textContent = choices[value];
    },
    settled() {
      clearTimeout(timer);
      if (playing) timer = window.setTimeout(step, steppedAt + 1000 / fps - performance.now());
    },
    stop: () => setPlaying(false),
  };
}

function handle(state: ControlState & Handle, change: Change<Value>): Row {
  type Parts = Record<string, number | number[]>;
  let current = state.value as Parts;
  const boxes = Object.entries(current).flatMap(([name, part]) =>
    [part].flat().map((_, axis, { length }) => {
      const box = numberBox([state.label, name, length > 1 ? 'xyz'[axis] : ''].join(' ').trim(), (value) => {
        const changed = length > 1 ? (current[name] as number[]).with(axis, value) : value;
        change({ ...current, [name]: changed } as Value, false);
      });
      if (axis === 0) box.inputs.unshift(element('small', {}, name));
      return { ...box, name, axis };
    }),
  );
  return {
    inputs: boxes.flatMap((box) => box.inputs),
    show(value) {
      current = value as Parts;
      for (const box of boxes) box.show([current[box.name]].flat()[box.axis]);
    },
  };
}
