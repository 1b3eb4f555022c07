import { colormaps, isCustomColormap, type Colormap } from './colormaps.ts';
import { cameraPresets, type Settings } from './scene.ts';

const styles = ['surface', 'wireframe', 'points', 'outline', 'volume'] as const;

export type FieldChoice = string | { name: string; association?: 'point' | 'cell'; component?: number | string };

export interface LayerOptions {
  /** Default: `'volume'` for a 3D image with a field and no `color`, and otherwise `'surface'`. */
  style?: (typeof styles)[number];
  /** One CSS colour for everything. */
  color?: string;
  /** The field that gives the colours; of a vector, its magnitude. */
  colorBy?: FieldChoice;
  /** Default `'viridis'`. */
  colormap?: Colormap;
  /** The values at the ends of the colour map. Default: the field's range. */
  range?: readonly [number, number];
  /** Spreads the colours by the logarithm. Values of 0 or less get `nanColor`. */
  log?: boolean;
  /** Gives each distinct value a colour of its own. Default: whether the field is categorical. */
  categorical?: boolean;
  /** Default grey. */
  nanColor?: string;
  /** From 0 to 1, the default. A volume also takes `[value, opacity]` pairs. */
  opacity?: number | readonly (readonly [value: number, opacity: number])[];
  /** Draws the cells' edges on a surface. */
  edges?: boolean;
  /** In pixels. */
  lineWidth?: number;
  /** In pixels. */
  pointSize?: number;
}

export type ViewOptions = LayerOptions & Settings;

export interface PlotOptions extends Pick<Settings, 'theme' | 'height'> {
  /** Gives the y axis a logarithmic scale. */
  log?: boolean;
}

export interface HistogramOptions extends PlotOptions {
  field?: FieldChoice;
  /** Default 64. */
  bins?: number;
  /** Both ends are included. Default: the field's range. */
  range?: readonly [number, number];
}

export interface LineOptions extends PlotOptions {
  /** Default: the distance along a dataset's points, or the number of a table's row. */
  x?: string;
  /** Default: every other field or column. */
  y?: string | readonly string[];
}

type Rule = [expected: string, accepts: (value: unknown) => boolean];
export type Rules<Options> = Record<keyof Options, Rule>;

const isNumber = (value: unknown): value is number => Number.isFinite(value);
const isText = (value: unknown) => typeof value === 'string';
const isFraction = (value: unknown) => isNumber(value) && value >= 0 && value <= 1;
const isPair = (value: unknown): value is [number, number] =>
  Array.isArray(value) && value.length === 2 && value.every(isNumber);
const isListOf = (value: unknown, accepts: Rule[1]) => Array.isArray(value) && value.length > 0 && value.every(accepts);

const oneOf = (choices: readonly unknown[]): Rule => [
  `one of ${choices.join(', ')}`,
  (value) => choices.includes(value),
];
const positive: Rule = ['a positive number', (value) => isNumber(value) && value > 0];
const flag: Rule = ['true or false', (value) => typeof value === 'boolean'];
const color: Rule = ["a CSS colour, such as 'ivory' or '#4c9be8'", isText];
const field: Rule = ['the name of a field', (value) => isText(value) || isText(Object(value).name)];
const range: Rule = ['[low, high] with low not above high', (value) => isPair(value) && value[0] <= value[1]];
const frameRules = { theme: oneOf(['light', 'dark']), height: positive };

export const settingRules: Rules<Settings> = {
  camera: oneOf(cameraPresets),
  parallel: flag,
  exaggeration: positive,
  axes: flag,
  ...frameRules,
};

export const viewRules: Rules<ViewOptions> = {
  style: oneOf(styles),
  color,
  colorBy: field,
  colormap: [
    `one of ${Object.keys(colormaps).join(', ')}, or what readColormap gives`,
    (value) => (isText(value) ? Object.hasOwn(colormaps, value) : isCustomColormap(value)),
  ],
  range,
  log: flag,
  categorical: flag,
  nanColor: color,
  opacity: [
    'a number from 0 to 1, or [value, opacity] pairs',
    (value) => isFraction(value) || isListOf(value, (pair) => isPair(pair) && isFraction(pair[1])),
  ],
  edges: flag,
  lineWidth: positive,
  pointSize: positive,
  ...settingRules,
};

export const histogramRules: Rules<HistogramOptions> = {
  field,
  bins: ['a whole number from 1 to 100000', (value) => isNumber(value) && value % 1 === 0 && value > 0 && value <= 1e5],
  range,
  log: flag,
  ...frameRules,
};

export const lineRules: Rules<LineOptions> = {
  x: ['a name', isText],
  y: ['a name or a list of names', (value) => isText(value) || isListOf(value, isText)],
  log: flag,
  ...frameRules,
};

export function checkOptions<Options>(owner: string, rules: Rules<Options>, options: object): Options {
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name)) {
      throw new TypeError(`${owner} has no option '${name}'. Its options are ${Object.keys(rules).join(', ')}.`);
    }
    const [expected, accepts] = rules[name as keyof Options];
    if (value !== undefined && !accepts(value)) throw new TypeError(`${owner}: '${name}' must be ${expected}.`);
  }
  return options as Options;
}
