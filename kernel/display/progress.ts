import type { Bundle } from '../api.ts';
import { notebook } from './notebook.ts';
import { escapeHtml } from './text.ts';

const QUIET_MS = 600;
const UPDATE_MS = 150;

/** A cell's progress bar. It appears once the cell has run for a while, and goes when the cell ends. */
export class ProgressBar {
  readonly #transient = { display_id: crypto.randomUUID() };
  #nextUpdate = performance.now() + QUIET_MS;
  #shown = false;

  report({ stage, fraction }: { stage: string; fraction: number }): void {
    if (performance.now() < this.#nextUpdate) return;
    this.#nextUpdate = performance.now() + UPDATE_MS;
    this.#show({
      'text/html': `<progress value="${fraction.toFixed(3)}"></progress> ${escapeHtml(stage)}`,
      'text/plain': `${stage}: ${Math.round(100 * fraction)}%`,
    });
  }

  end(): void {
    this.#nextUpdate = Infinity;
    if (this.#shown) this.#show({});
  }

  #show(data: Bundle): void {
    const type = this.#shown ? 'update_display_data' : 'display_data';
    this.#shown = true;
    notebook.publish({ type, content: { data, metadata: {}, transient: this.#transient } });
  }
}
