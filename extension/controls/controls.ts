import type { ControlState, Handle, PageMessage } from '../../kernel/wire/view.ts';
import { element } from '../dom.ts';
import { makeRow, type Row } from './rows.ts';

interface Entry {
  state: ControlState;
  row: Row;
  node: HTMLElement;
}

/** A view's controls, a row each. */
export class Controls {
  readonly node = element('fieldset', { className: 'isoflux-controls', hidden: true, disabled: true });
  readonly #send: (message: PageMessage) => void;
  #entries = new Map<number, Entry>();

  constructor(send: (message: PageMessage) => void) {
    this.#send = send;
  }

  get states(): ControlState[] {
    return [...this.#entries.values()].map((entry) => entry.state);
  }

  get handles(): (ControlState & Handle)[] {
    const isHandle = (state: ControlState): state is ControlState & Handle =>
      /point|line|plane|sphere/.test(state.kind);
    return this.node.disabled ? [] : this.states.filter(isHandle);
  }

  enable(enabled: boolean): void {
    this.node.disabled = !enabled;
    if (!enabled) for (const { row } of this.#entries.values()) row.stop?.();
  }

  /** Values that are not `current` would drag a thumb back from under the pointer. */
  update(states: ControlState[], current: boolean): void {
    const known = this.#entries;
    this.#entries = new Map(states.map((state) => [state.id, known.get(state.id) ?? this.#add(state)]));
    for (const [id, { node }] of known) if (!this.#entries.has(id)) node.remove();
    for (const { id, value } of states) {
      if (current || !known.has(id)) this.#show(id, value);
      if (current) this.#entries.get(id)!.row.settled?.();
    }
    this.node.hidden = states.length === 0;
  }

  set(id: number, value: ControlState['value'], moving: boolean): void {
    this.#show(id, value);
    this.#send({ type: 'set', id, value, moving });
  }

  #show(id: number, value: ControlState['value']): void {
    const entry = this.#entries.get(id)!;
    entry.state = { ...entry.state, value } as ControlState;
    entry.row.show(value);
  }

  #add(state: ControlState): Entry {
    const row = makeRow(state, (value, moving) => this.set(state.id, value, moving));
    const node = element(
      'div',
      { className: 'isoflux-row' },
      element('span', { title: state.label }, state.label),
      ...row.inputs,
    );
    this.node.append(node);
    return { state, row, node };
  }
}
