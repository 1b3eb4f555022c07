import { Control } from '../../filters/graph/control.ts';
import { mapLeaves } from '../../filters/graph/node.ts';
import { isSource } from '../../filters/graph/parameters.ts';
import { controlsOf, type RunOptions } from '../../filters/internal.ts';
import type { BoardAction } from '../../filters/scene/board.ts';
import { checkOptions, settingRules, type Rules } from '../../filters/scene/options.ts';
import type { Layer, Scene, Settings } from '../../filters/scene/scene.ts';
import type { Adjustments, Projection } from '../wire/view.ts';
import type { Picked } from './pick.ts';

/** Any option, or any number within one, may be a control. */
export type Controllable<Options> = {
  [Name in keyof Options]:
    | Options[Name]
    | Control<NonNullable<Options[Name]>>
    | (Options[Name] extends readonly [number, number] | undefined ? readonly (number | Control<number>)[] : never);
};

export interface BuildOptions extends RunOptions {
  /** A control is on the move, so a large mesh may be coarse. */
  moving?: boolean;
  /** The layer whose ranges to keep. */
  held?: Layer;
}

export interface Built extends Omit<Layer, 'pane'> {
  /** It must be built again when the controls come to rest. */
  provisional?: boolean;
}

/** How one layer of a figure is made from data. */
export abstract class Recipe<Options extends object = object> {
  readonly pane: number;
  /** Each with its default label. */
  readonly controls = new Map<Control, string>();
  readonly #current: () => Options;

  constructor(owner: string, source: unknown, rules: Rules<Options>, options: unknown, pane = 0) {
    if (Object(options).constructor !== Object || options === null) {
      throw new TypeError(`${owner} takes its options as an object, after the data.`);
    }
    this.pane = pane;
    const given = mapLeaves(options, (leaf) => leaf) as object;
    this.#current = () =>
      checkOptions(owner, rules, mapLeaves(given, (leaf) => (leaf instanceof Control ? leaf.value : leaf)) as object);
    // A mistake is reported on the line that made it.
    this.#current();
    for (const { control, parameter, filter } of isSource(source) ? controlsOf(source) : []) {
      this.controls.set(control, filter.toLowerCase().endsWith(parameter) ? parameter : `${filter} ${parameter}`);
    }
    for (const [name, option] of Object.entries(given)) {
      mapLeaves(option, (leaf) => leaf instanceof Control && !this.controls.has(leaf) && this.controls.set(leaf, name));
    }
  }

  get options(): Options {
    return this.#current();
  }

  abstract build(run: BuildOptions): Promise<Built>;
  /** For a layer that goes stale by itself. Returns a function that ends the calls. */
  follow?(changed: () => void): () => void;
  act?(action: BoardAction): Promise<void>;
  pick?(x: number, y: number, projection: Projection): Promise<Picked | undefined>;
}

export const RECIPES = Symbol('recipes');
export const LISTENERS = Symbol('listeners');
export const ADJUSTMENTS = Symbol('adjustments');

/** A view or a plot. */
export class Figure {
  readonly [RECIPES]: Recipe[];
  /** Called when a layer is added. */
  readonly [LISTENERS] = new Set<() => void>();
  /** The camera and the like, as a page last had them. */
  [ADJUSTMENTS]: Adjustments = {};

  constructor(...recipes: Recipe[]) {
    this[RECIPES] = recipes;
  }

  /**
   * Writes this with the values that the controls have now. An `.html` file shows it without Jupyter or a network. A
   * `.py` file rebuilds it in ParaView, from data in a folder beside it.
   */
  async save(path: string): Promise<void> {
    if (!/\.(html?|py)$/i.test(path)) {
      throw new TypeError(`A view is saved as .html or .py, not as '${path}'. For a picture, use its PNG button.`);
    }
    const layers = [];
    for (const recipe of this[RECIPES]) layers.push({ ...(await recipe.build({})), pane: recipe.pane });
    const scene = sceneOf(this[RECIPES], layers);
    if (!/\.py$/i.test(path)) return (await import('./page.ts')).savePage(path, scene);
    return (await import('./paraview.ts')).saveForParaView(path, this[RECIPES], scene, this[ADJUSTMENTS]);
  }
}

/** Where two layers give a setting, the later one decides. */
export function sceneOf(recipes: Recipe[], layers: Layer[]): Scene {
  const options = recipes.flatMap((recipe) => Object.entries(recipe.options));
  const settings = options.filter(([name, value]) => name in settingRules && value !== undefined);
  return { layers, settings: Object.fromEntries(settings) as Settings };
}
