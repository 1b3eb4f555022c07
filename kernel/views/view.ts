import type { Dataset, Pipeline } from '../../filters/index.ts';
import type { ViewOptions } from '../../filters/scene/options.ts';
import { notebook } from '../display/notebook.ts';
import { DatasetRecipe } from './dataset-recipe.ts';
import { Figure, LISTENERS, RECIPES, type Controllable } from './figure.ts';

export class View extends Figure {
  /** Draws another dataset in the same picture. */
  add(data: Dataset | Pipeline, options: Controllable<ViewOptions> = {}): this {
    return this.#append(data, options, 0);
  }

  /** Starts another picture to the right. The pictures share one camera. */
  beside(data: Dataset | Pipeline, options: Controllable<ViewOptions> = {}): this {
    return this.#append(data, options, 1);
  }

  #append(data: Dataset | Pipeline, options: object, paneStep: number): this {
    this[RECIPES].push(new DatasetRecipe(data, options, this[RECIPES].at(-1)!.pane + paneStep));
    for (const listener of this[LISTENERS]) listener();
    return this;
  }
}

/**
 * Shows a dataset or a pipeline under the cell, with the controls that it depends on.
 *
 * @example
 * view(head.contour(slider(0, 3000)), { color: 'ivory' }).add(head, { style: 'outline' });
 */
export function view(data: Dataset | Pipeline, options: Controllable<ViewOptions> = {}): View {
  return notebook.show(new View(new DatasetRecipe(data, options, 0)));
}
