import { Control } from '../../filters/graph/control.ts';
import type { Bundle } from '../api.ts';
import { Figure } from '../views/figure.ts';
import { notebook } from './notebook.ts';
import { summaryOf } from './summaries.ts';

/** The method by which a value gives its own MIME bundle, as in Deno's kernel. */
const OWN_BUNDLE = Symbol.for('Jupyter.display');

export interface DisplayOptions {
  /** The value is an object whose keys are MIME types, such as `{ 'text/html': '<b>bold</b>' }`. */
  raw?: boolean;
}

export interface DisplayHandle {
  /** Shows another value in the same place. */
  update(value: unknown, options?: DisplayOptions): void;
}

const handles = new WeakSet<object>();

/** `display(...)` at the end of a cell has shown its value already. */
export const isDisplayHandle = (value: unknown): boolean => handles.has(value as object);

export function bundleOf(value: unknown, { raw }: DisplayOptions = {}): Bundle | Promise<Bundle> {
  const own = (value as { [OWN_BUNDLE]?: () => unknown } | undefined)?.[OWN_BUNDLE];
  if (!raw && typeof own !== 'function') return summaryOf(value) ?? { 'text/plain': notebook.inspect(value) };
  const bundle = raw ? value : own!.call(value);
  const types = typeof bundle === 'object' && bundle ? Object.keys(bundle) : [];
  if (types.length === 0 || !types.every((type) => type.includes('/'))) {
    throw new TypeError("A raw display is an object whose keys are MIME types, such as { 'text/html': '...' }.");
  }
  return JSON.parse(JSON.stringify(bundle)) as Bundle;
}

/** Shows a figure, a control or a handle, and tells whether the value was one. */
export function showLive(value: unknown): boolean {
  const [first] =
    Object(value).constructor === Object && value ? Object.values(Object.getOwnPropertyDescriptors(value)) : [];
  const isHandle = first?.value instanceof Control && Reflect.get(first.value.widget, 'parts') === value;
  if (value instanceof Figure) notebook.show(value);
  else if (value instanceof Control || isHandle)
    notebook.show(new Figure(), [(isHandle ? first.value : value) as Control]);
  else return false;
  return true;
}

/** Shows a value under the cell, as if it were the cell's last expression. */
export function display(value: unknown, options?: DisplayOptions): DisplayHandle {
  const transient = { display_id: crypto.randomUUID() };
  let latest: Bundle | Promise<Bundle>;
  function publish(type: 'display_data' | 'update_display_data', next: unknown, nextOptions?: DisplayOptions): void {
    const bundle = (latest = bundleOf(next, nextOptions));
    const data = bundle instanceof Promise ? { 'text/plain': notebook.inspect(next) } : bundle;
    notebook.publish({ type, content: { data, metadata: {}, transient } });
    // A summary that takes time keeps its place among the outputs.
    if (!(bundle instanceof Promise)) return;
    notebook.finishWithCell(
      bundle.then((full: Bundle) => bundle === latest && publish('update_display_data', full, { raw: true })),
    );
  }

  const live = showLive(value);
  if (!live) publish('display_data', value, options);
  const handle: DisplayHandle = {
    update(next, nextOptions = options) {
      if (live || next instanceof Figure)
        throw new TypeError('A view is not updated: give it a control, and set that.');
      publish('update_display_data', next, nextOptions);
    },
  };
  handles.add(handle);
  return handle;
}

/** Clears the cell's output. With `wait`, only when the next output arrives, which avoids flicker. */
export function clearOutput({ wait = false }: { wait?: boolean } = {}): void {
  notebook.clear(wait);
}

/** Asks for a line of text. */
export function input(prompt = '', { password = false }: { password?: boolean } = {}): Promise<string> {
  return notebook.ask(prompt, password);
}
