// A simulation's board: its state, a derived field and a cut through time, with the tools that act on it.
import type { Triple } from '../../filters/data/grids.ts';
import type { BoardAction, Brush, Spot } from '../../filters/scene/board.ts';
import { type Rules, type ViewOptions, viewRules } from '../../filters/scene/options.ts';
import { PLAYER, Simulation } from '../../filters/simulation.ts';
import { fieldNamesOf } from '../../filters/simulation/fields.ts';
import type { Player } from '../../filters/simulation/player.ts';
import { pathFrom } from '../../filters/simulation/sampling.ts';
import { notebook } from '../display/notebook.ts';
import { picturesOf } from './board-pictures.ts';
import { type Built, type Controllable, Figure, LISTENERS, Recipe, RECIPES } from './figure.ts';

type Positions = readonly (readonly number[])[];

export interface ExploreOptions extends Pick<ViewOptions, 'colormap' | 'range' | 'height' | 'theme'> {
  /** The field in the first picture, the cut and the plot. Default: the first. */
  field?: string;
  /** The field in the second picture. Default: the last that is derived. */
  derived?: string;
  /** The corners of the cut to start with, each `[x, y]`. */
  cut?: Positions;
  /** The points to plot against time to start with. */
  pins?: Positions;
  /** What the brush starts with. */
  brush?: Partial<Brush>;
}

type Rule = Rules<ExploreOptions>['field'];
const name: Rule = ['the name of a field', (value) => typeof value === 'string'];
const positions: Rule = ['a list of [x, y]', (value) => Array.isArray(value) && value.every(Array.isArray)];
const brushRules: Record<string, Rule[1] | undefined> = {
  field: name[1],
  value: Number.isFinite,
  radius: Number.isFinite,
};
const { colormap, range, height, theme } = viewRules;
const rules: Rules<ExploreOptions> = {
  field: name,
  derived: name,
  cut: positions,
  pins: positions,
  brush: [
    '{ field, value, radius }',
    (value) => typeof value === 'object' && Object.entries(value ?? {}).every(([key, part]) => brushRules[key]?.(part)),
  ],
  colormap,
  range,
  height,
  theme,
};

/** How many boards show each simulation. */
const boards = new WeakMap<Player, number>();

class BoardRecipe extends Recipe<ExploreOptions> {
  path: Triple[];
  pins: Triple[];
  readonly #simulation: Simulation;
  readonly #player: Player;
  readonly #listeners = new Set<() => void>();
  #shown: { field?: string; derived?: string; layer?: number } = {};
  #hovered?: Triple;
  #refusal?: string;
  /** Kept while only the pointer moves, so that they are not sent again. */
  #pictures?: { key: string; value: Awaited<ReturnType<typeof picturesOf>> };

  constructor(simulation: Simulation, options: object) {
    super('explore', undefined, rules, options);
    this.#simulation = simulation;
    this.#player = simulation[PLAYER];
    const { now, stage, stepsPerFrame } = this.#player.engine;
    const { field, derived, brush, cut = [], pins = [] } = this.options;
    const fields = fieldNamesOf(now);
    const missing = [field, derived, brush?.field].find((wanted) => wanted !== undefined && !fields.includes(wanted));
    if (missing !== undefined)
      throw new TypeError(`explore found no field '${missing}'. There are: ${fields.join(', ')}.`);
    [this.path, this.pins] = [cut, pins].map((list) =>
      list.flatMap((at) => pathFrom('explore', stage.domain.grid, [at])),
    );
    this.controls.set(stepsPerFrame, 'steps per frame');
  }

  override follow(changed: () => void): () => void {
    const player = this.#player;
    const endings = [player.engine.clock.subscribe(changed), player.playing.subscribe(changed)];
    this.#listeners.add(changed);
    boards.set(player, (boards.get(player) ?? 0) + 1);
    return () => {
      for (const end of endings) end();
      this.#listeners.delete(changed);
      boards.set(player, boards.get(player)! - 1);
      // Its Pause button has gone.
      if (boards.get(player) === 0) void player.pause();
    };
  }

  build(): Promise<Built> {
    const { engine } = this.#player;
    return engine.look(async (compute, moment) => {
      const { grid, names } = moment.stage.domain;
      const { dimensions, spacing } = grid;
      const { options } = this;
      const fields = fieldNamesOf(moment);
      const firstOf = (...wanted: (string | undefined)[]) => wanted.find((one) => fields.includes(one!));
      const field = firstOf(this.#shown.field, options.field) ?? names[0];
      const computed = Object.keys(moment.derived);
      const derived = firstOf(
        this.#shown.derived,
        options.derived,
        computed.findLast((one) => one !== field),
      );
      const [layer, { capacity }, { colormap, range }] = [this.#layer, engine, options];
      const [path, pins] = [this.onLayer(this.path), this.onLayer(this.pins)];
      const showing = { field, derived, layer, path, pins, capacity, colormap, range };
      const key = JSON.stringify([moment, showing]);
      if (this.#pictures?.key !== key) this.#pictures = { key, value: await picturesOf(compute, moment, showing) };

      const board = {
        ...this.#pictures.value,
        size: [dimensions[0] * spacing[0], dimensions[1] * spacing[1]] as [number, number],
        path: path.map((at) => this.#spotOf(at)),
        pins: pins.map((at) => this.#spotOf(at)),
        readout: await this.#readout(),
        playing: this.#simulation.playing,
        time: moment.current.step,
        kept: [moment.states[0].step, moment.states.at(-1)!.step] as [number, number],
        stored: [...names],
        computed,
        layer,
        layers: dimensions[2],
        brush: {
          field: names.includes(field) ? field : names[0],
          value: 0.5,
          radius: 4 * spacing[0],
          ...options.brush,
        },
        failure: this.#refusal ?? this.#simulation.failure?.message,
      };
      const size = dimensions.filter((count) => count > 1).join(' × ');
      return { parts: [], board, caption: `${size} points on ${this.#simulation.device}`, notes: [] };
    });
  }

  override async act(action: BoardAction): Promise<void> {
    try {
      if (action.do !== 'hover') this.#refusal = undefined;
      await this.#perform(action);
    } catch (error) {
      this.#refusal = (error as Error).message;
    }
    for (const changed of this.#listeners) changed();
  }

  /** In 3D, the cut and the pins move with the layer that is shown. */
  onLayer(points: readonly Triple[]): Triple[] {
    const { origin, spacing } = this.#grid;
    return points.map(([x, y]) => [x, y, origin[2] + this.#layer * spacing[2]]);
  }

  #perform(action: BoardAction): unknown {
    const simulation = this.#simulation;
    const positionsOf = (spots: Spot[]) => this.onLayer(spots.map((spot) => this.#positionOf(spot)));
    switch (action.do) {
      case 'play':
      case 'pause':
      case 'replay':
        return simulation[action.do]();
      case 'step':
      case 'reset':
        return simulation.pause().then(() => simulation[action.do as 'step' | 'reset']());
      case 'run':
        return simulation.play({ steps: action.steps, fps: Infinity });
      case 'seek':
        // The history may have moved on since the page saw it.
        return simulation.pause().then(() => simulation.seek(Math.max(action.time, simulation.times[0])));
      case 'show':
        return (this.#shown = { ...this.#shown, ...action });
      case 'hover':
        return (this.#hovered = action.at && positionsOf([action.at])[0]);
      case 'pin':
        return (this.pins = positionsOf(action.pins));
      case 'cut':
        return (this.path = positionsOf(action.path));
      case 'clear':
        return ([this.path, this.pins] = [[], []]);
      case 'paint': {
        const { field, value, radius } = action.brush;
        return simulation.paint(positionsOf(action.path), { [field]: value }, { radius });
      }
    }
  }

  async #readout(): Promise<string | undefined> {
    if (!this.#hovered) return undefined;
    const { origin, spacing, dimensions } = this.#grid;
    const nearest = this.#hovered.map(
      (value, axis) => origin[axis] + spacing[axis] * Math.round((value - origin[axis]) / spacing[axis]),
    );
    const place = nearest.slice(0, dimensions[2] > 1 ? 3 : 2).map((value) => +value.toPrecision(12));
    const values = Object.entries(await this.#simulation.probe(nearest));
    return `(${place.join(', ')}): ${values.map(([field, value]) => `${field} ${+value.toPrecision(5)}`).join(', ')}`;
  }

  get #grid() {
    return this.#player.engine.stage.domain.grid;
  }

  get #layer(): number {
    const layers = this.#grid.dimensions[2];
    return Math.min(Math.max(Math.round(this.#shown.layer ?? layers >> 1), 0), layers - 1);
  }

  /** A picture reaches half a cell past the outer points. */
  #spotOf(position: Triple): Spot {
    const { origin, spacing, dimensions } = this.#grid;
    return [0, 1].map((axis) => ((position[axis] - origin[axis]) / spacing[axis] + 0.5) / dimensions[axis]) as Spot;
  }

  #positionOf(spot: Spot): Triple {
    const { origin, spacing, dimensions } = this.#grid;
    const along = (axis: number) =>
      origin[axis] + spacing[axis] * Math.min(Math.max(spot[axis] * dimensions[axis] - 0.5, 0), dimensions[axis] - 1);
    return [along(0), along(1), origin[2]];
  }
}

/** Adds sliders to a figure, and draws nothing. When a swap declares more parameters, it adds another like itself. */
class ParameterRecipe extends Recipe {
  readonly #figure: Figure;
  readonly #player: Player;

  constructor(figure: Figure, player: Player) {
    super('explore', undefined, {}, {});
    this.#figure = figure;
    this.#player = player;
    for (const [label, control] of Object.entries(player.engine.parameters)) this.controls.set(control, label);
  }

  override follow(): () => void {
    const [recipes, { engine }] = [this.#figure[RECIPES], this.#player];
    return engine.clock.subscribe(() => {
      if (Object.values(engine.parameters).every((control) => recipes.at(-1)!.controls.has(control))) return;
      recipes.push(new ParameterRecipe(this.#figure, this.#player));
      for (const listener of this.#figure[LISTENERS]) listener();
    });
  }

  build(): Promise<Built> {
    return Promise.resolve({ parts: [], caption: '', notes: [] });
  }
}

export class SimulationView extends Figure {
  readonly #board: BoardRecipe;

  constructor(simulation: Simulation, options: object) {
    const board = new BoardRecipe(simulation, options);
    super(board);
    this.#board = board;
    this[RECIPES].push(new ParameterRecipe(this, simulation[PLAYER]));
  }

  /** The corners of the cut that is drawn now, as `simulation.cut` takes them. */
  get cut(): Triple[] {
    return this.#board.onLayer(this.#board.path);
  }

  get pins(): Triple[] {
    return this.#board.onLayer(this.#board.pins);
  }
}

/**
 * Shows a simulation with its controls. Hover for values, pin points, paint, draw a cut through time, and scrub back.
 *
 * @example
 * explore(await simulate(models.grayScott()), { cut: [[10, 64], [118, 64]] });
 */
export function explore<Name extends string>(
  simulation: Simulation<Name>,
  options: Controllable<ExploreOptions> = {},
): SimulationView {
  if (!(simulation instanceof Simulation)) throw new TypeError('explore takes the result of await simulate(model).');
  return notebook.show(new SimulationView(simulation as Simulation, options));
}
