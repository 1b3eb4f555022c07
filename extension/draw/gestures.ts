import type { Camera } from './camera.ts';

const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-0.05, 0],
  ArrowRight: [0.05, 0],
  ArrowUp: [0, -0.05],
  ArrowDown: [0, 0.05],
};
const ZOOM_KEYS: Record<string, number | undefined> = { '+': 1.2, '=': 1.2, '-': 1 / 1.2 };

/** A pointer that moves less than this, in pixels, has clicked. */
const CLICK_SLACK = 4;

/** Gets the whole way since the press, in heights of the view. */
export type Drag = (dx: number, dy: number, moving: boolean) => void;

export interface GestureListener {
  moved: () => void;
  reset: () => void;
  click: (x: number, y: number) => void;
  /** Takes the drag over, if something at this place can be dragged. */
  grab: (x: number, y: number) => Drag | undefined;
}

/** Moves the camera by pointer, wheel and keyboard. */
export function bindGestures(
  canvas: HTMLElement,
  camera: Camera,
  { moved, reset, click, grab }: GestureListener,
): void {
  let press: { first: PointerEvent; last: PointerEvent; drag?: Drag } | undefined;
  const way = (from: PointerEvent, to: PointerEvent) =>
    [(to.clientX - from.clientX) / canvas.clientHeight, (to.clientY - from.clientY) / canvas.clientHeight] as const;

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button > 1 || !event.isPrimary) return;
    // Otherwise the notebook takes the focus, and with Shift selects cells.
    event.preventDefault();
    canvas.focus({ preventScroll: true });
    canvas.setPointerCapture(event.pointerId);
    press = { first: event, last: event, drag: grab(event.offsetX, event.offsetY) };
  });
  canvas.addEventListener('lostpointercapture', () => {
    if (!press) return;
    const { first, last, drag } = press;
    press = undefined;
    if (first === last) click(first.offsetX, first.offsetY);
    else drag?.(...way(first, last), false);
  });
  canvas.addEventListener('pointermove', (event) => {
    if (!press) canvas.style.cursor = grab(event.offsetX, event.offsetY) ? 'move' : '';
    if (press?.first.pointerId !== event.pointerId) return;
    const { first, last, drag } = press;
    if (first === last && Math.hypot(...way(first, event)) * canvas.clientHeight < CLICK_SLACK) return;
    press.last = event;
    if (drag) return drag(...way(first, event), true);
    if (event.shiftKey || event.buttons === 4) camera.pan(...way(last, event));
    else camera.turn(...way(last, event));
    moved();
  });
  canvas.addEventListener('dblclick', reset);

  canvas.addEventListener(
    'wheel',
    (event) => {
      if (!canvas.matches(':focus')) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      camera.zoom(Math.exp(-pixels / 600));
      moved();
    },
    { passive: false },
  );

  canvas.addEventListener('keydown', (event) => {
    const [arrow, zoom] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow || zoom) {
      if (zoom) camera.zoom(zoom);
      else if (event.shiftKey) camera.pan(...arrow!);
      else camera.turn(...arrow!);
      moved();
    } else if (event.key === 'Home') reset();
    else if (event.key === 'Enter') click(canvas.clientWidth / 2, canvas.clientHeight / 2);
    else if (event.key === 'Escape') {
      canvas.blur();
      canvas.closest<HTMLElement>('.jp-Cell')?.focus({ preventScroll: true });
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });
}
