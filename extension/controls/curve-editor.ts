import type { Curve, Legend } from '../../filters/scene/scene.ts';
import { element } from '../dom.ts';
import { colorStops } from '../draw/colors.ts';

const HINT = 'Drag a corner · Click to add one · Double-click or Delete to remove it';
const NUDGES: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-0.02, 0],
  ArrowRight: [0.02, 0],
  ArrowUp: [0, 0.04],
  ArrowDown: [0, -0.04],
};

/** A volume's transfer function: its opacity, drawn over its colour map. */
export function curveEditor(legend: Legend, initial: Curve, change: (curve: Curve) => void): HTMLElement {
  const area = element('div');
  area.style.background = `linear-gradient(to right, ${colorStops(legend).join()})`;
  const editor = element('div', { className: 'isoflux-curve', title: HINT }, area);
  const corners = new Map<HTMLElement, Curve[number]>();
  const curve = () => [...corners.values()].sort((a, b) => a[0] - b[0]);

  function redraw(): void {
    const css = ([shade, opacity]: number[]) => [`${100 * shade}%`, `${100 * (1 - opacity)}%`];
    for (const [knob, corner] of corners) [knob.style.left, knob.style.top] = css(corner);
    const line = curve();
    const outline = [[0, 0], [0, line[0][1]], ...line, [1, line.at(-1)![1]], [1, 0]];
    area.style.clipPath = `polygon(${outline.map((corner) => css(corner).join(' ')).join()})`;
  }

  function move(knob: HTMLElement, corner?: number[]): void {
    if (corner) corners.set(knob, corner.map((value) => Math.min(Math.max(value, 0), 1)) as Curve[number]);
    else if (corners.size > 2 && corners.delete(knob)) knob.remove();
    redraw();
    change(curve());
  }

  function cornerAt({ clientX, clientY }: PointerEvent): Curve[number] {
    const { left, bottom, width, height } = editor.getBoundingClientRect();
    return [(clientX - left) / width, (bottom - clientY) / height];
  }

  function addKnob(corner: Curve[number]): HTMLElement {
    const knob = element('button', { type: 'button', ariaLabel: `Opacity corner of ${legend.title}` });
    corners.set(knob, corner);
    knob.addEventListener(
      'pointermove',
      (event) => knob.hasPointerCapture(event.pointerId) && move(knob, cornerAt(event)),
    );
    knob.addEventListener('dblclick', () => move(knob));
    knob.addEventListener('keydown', (event) => {
      const nudge = NUDGES[event.key];
      if (!nudge && event.key !== 'Delete') return;
      event.preventDefault();
      move(knob, nudge && corners.get(knob)!.map((value, axis) => value + nudge[axis]));
    });
    editor.append(knob);
    return knob;
  }

  editor.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    event.preventDefault();
    let knob = event.target as HTMLElement;
    if (!corners.has(knob)) move((knob = addKnob(cornerAt(event))), cornerAt(event));
    knob.focus({ preventScroll: true });
    knob.setPointerCapture(event.pointerId);
  });
  initial.forEach(addKnob);
  redraw();
  return element('div', { className: 'isoflux-row' }, element('span', {}, 'opacity'), editor);
}
