import type { Control } from '../../filters/graph/control.ts';
import type { ExecuteRequest, Json } from '../api.ts';
import { notebook } from '../display/notebook.ts';
import { VIEW_COMM_TARGET, VIEW_FORMAT, VIEW_MIME_TYPE, type PageMessage, type ViewOutput } from '../wire/view.ts';
import type { Figure } from './figure.ts';
import { LiveView } from './live.ts';

const FALLBACK = 'An Isoflux view. To see it, open this notebook in JupyterLab with the Isoflux extension.';

/** The views that are in outputs. A view goes when its cell is run again or deleted. */
export class ViewOutputs {
  /** Each with the id of its cell. */
  readonly #views = new Map<LiveView, string | undefined>();
  #cell: string | undefined;
  /** Those of the latest cell. */
  #recent: LiveView[] = [];

  beginCell({ cellId, deletedCells = [] }: ExecuteRequest): void {
    for (const [view, cell] of this.#views)
      if (cell && (cell === cellId || deletedCells.includes(cell))) this.#release(view);
    this.#cell = cellId;
    this.#recent = [];
  }

  /** A cell is done when its views are, and fails with them. */
  async finishCell(): Promise<void> {
    for (const view of this.#recent) {
      await view.settle();
      // Only JupyterLab names its cells. Elsewhere, as under nbconvert, no page will store the view.
      if (this.#cell === undefined) publish('update_display_data', await view.store());
    }
  }

  /** The latest cell's output was cleared. */
  clear(): void {
    for (const view of this.#recent.splice(0)) this.#release(view);
  }

  isShowing(figure: Figure): boolean {
    return this.#recent.some((view) => view.figure === figure);
  }

  show(figure: Figure, controls?: Control[]): void {
    const view = new LiveView(figure, controls);
    this.#views.set(view, this.#cell);
    this.#recent.push(view);
    publish('display_data', view.output, this.#cell === undefined);
  }

  open(comm: string, target: string, { id, format }: Json): void {
    const view = [...this.#views.keys()].find((candidate) => candidate.id === id);
    if (view && target === VIEW_COMM_TARGET && format === VIEW_FORMAT) view.watch(comm);
    else notebook.publish({ type: 'comm_close', content: { comm_id: comm, data: {} } });
  }

  async receive(comm: string, message: PageMessage): Promise<void> {
    await [...this.#views.keys()].find((view) => view.watchers.has(comm))?.receive(comm, message);
  }

  close(comm: string): void {
    for (const view of this.#views.keys()) view.watchers.delete(comm);
  }

  get comms(): string[] {
    return [...this.#views.keys()].flatMap((view) => [...view.watchers.keys()]);
  }

  #release(view: LiveView): void {
    view.dispose();
    this.#views.delete(view);
  }
}

function publish(type: 'display_data' | 'update_display_data', output: ViewOutput, updatable = true): void {
  const data = { [VIEW_MIME_TYPE]: output, 'text/plain': FALLBACK };
  notebook.publish({
    type,
    content: { data, metadata: {}, ...(updatable && { transient: { display_id: output.id } }) },
  });
}
