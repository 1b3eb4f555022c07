// The buttons and boxes under a simulation's pictures.
import type { Board, BoardAction, Brush } from '../../filters/scene/board.ts';
import { element } from '../dom.ts';

const TOOLS = {
  Pin: 'Click to plot a point against time. Click a pin to remove it.',
  Paint: 'Drag to paint the value into the field.',
  Cut: 'Drag to draw a line. Click to add a corner, and drag a corner to move it.',
};

export type Tool = keyof typeof TOOLS;

const numberBox = (ariaLabel: string, value = '') =>
  element('input', { type: 'number', step: 'any', ariaLabel, value });
const labelled = (text: string, input: HTMLElement) => element('label', {}, text, input);
const row = (...children: HTMLElement[]) => element('div', {}, ...children);

/** Leaves a list alone that has not changed, since it may be open. */
function offer(select: HTMLSelectElement, names: string[], chosen: string | undefined): void {
  const key = JSON.stringify([names, chosen]);
  if (select.dataset.key === key) return;
  select.dataset.key = key;
  select.replaceChildren(...names.map((value) => element('option', { value }, value)));
  select.selectedIndex = names.indexOf(chosen!);
}

export class Toolbar {
  readonly node = element('fieldset', { className: 'isoflux-board-tools' });
  tool: Tool = 'Pin';
  readonly #play: HTMLButtonElement;
  readonly #time = element('input', { type: 'range', ariaLabel: 'Time' });
  readonly #layer = element('input', { type: 'range', min: '0', ariaLabel: 'Layer' });
  readonly #layerLabel = labelled('z', this.#layer);
  readonly #step = element('output');
  readonly #field = element('select', { ariaLabel: 'Field' });
  readonly #derived = element('select', { ariaLabel: 'Second field' });
  readonly #brush = {
    field: element('select', { ariaLabel: 'Brush field' }),
    value: numberBox('Brush value'),
    radius: numberBox('Brush radius'),
  };
  readonly #readout = element('div', { className: 'isoflux-readout' });
  readonly #failure = element('div', { className: 'isoflux-error', role: 'alert', hidden: true });
  #board?: Board;

  constructor(act: (action: BoardAction) => void) {
    const button = (text: string, onclick: () => void) => element('button', { type: 'button', onclick }, text);
    const doing = (text: string) => button(text, () => act({ do: text.toLowerCase() as 'step' }));
    const steps = numberBox('Steps to run', '1000');
    this.#play = button('Play', () => act({ do: this.#board?.playing ? 'pause' : 'play' }));
    this.#time.oninput = () => act({ do: 'seek', time: this.#time.valueAsNumber });
    this.#layer.oninput = () => act({ do: 'show', layer: this.#layer.valueAsNumber });
    this.#field.onchange = () => act({ do: 'show', field: this.#field.value });
    this.#derived.onchange = () => act({ do: 'show', derived: this.#derived.value });

    const { field, value, radius } = this.#brush;
    const brush = element('span', {}, field, labelled('=', value), labelled('radius', radius));
    const choose = (tool: Tool) => {
      this.tool = tool;
      brush.hidden = tool !== 'Paint';
      for (const each of tools) each.ariaPressed = String(each.textContent === tool);
    };
    const tools = Object.entries(TOOLS).map(([tool, title]) =>
      Object.assign(
        button(tool, () => choose(tool as Tool)),
        { title },
      ),
    );
    choose(this.tool);
    const run = button('Run', () => act({ do: 'run', steps: steps.valueAsNumber || 0 }));
    this.node.append(
      this.#readout,
      this.#failure,
      row(this.#play, doing('Step'), run, steps, doing('Reset'), doing('Replay'), this.#time, this.#step),
      row(labelled('Show', this.#field), this.#derived, this.#layerLabel, ...tools, doing('Clear'), brush),
    );
  }

  /** The kernel refuses what is not a number, and says why. */
  get brush(): Brush {
    const { field, value, radius } = this.#brush;
    return { field: field.value, value: value.valueAsNumber, radius: radius.valueAsNumber };
  }

  show(board: Board): void {
    const { playing, time, kept, stored, computed, layer, layers, brush, failure } = board;
    if (!this.#board) {
      offer(this.#brush.field, stored, brush.field);
      [this.#brush.value.valueAsNumber, this.#brush.radius.valueAsNumber] = [brush.value, brush.radius];
    }
    // Replacing its text between a press and a release would lose the click.
    if (playing !== this.#board?.playing) this.#play.textContent = playing ? 'Pause' : 'Play';
    this.#board = board;
    if (!this.#time.matches(':active')) Object.assign(this.#time, { min: kept[0], max: kept[1], value: time });
    if (!this.#layer.matches(':active')) Object.assign(this.#layer, { max: layers - 1, value: layer });
    this.#layerLabel.hidden = layers === 1;
    this.#step.textContent = `step ${time}`;
    offer(this.#field, [...stored, ...computed], board.state.legend.title);
    offer(this.#derived, [...stored, ...computed], board.derived?.legend.title);
    this.#readout.textContent = board.readout ?? TOOLS[this.tool];
    Object.assign(this.#failure, { hidden: failure === undefined, textContent: failure ?? '' });
  }
}
