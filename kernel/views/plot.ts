import type { Table } from 'apache-arrow';
import { leavesOf, type Data } from '../../filters/data/data.ts';
import { pointCountOf } from '../../filters/data/grids.ts';
import { pointsOf } from '../../filters/data/read-out.ts';
import { isSource } from '../../filters/graph/parameters.ts';
import type { Dataset, Pipeline } from '../../filters/index.ts';
import { borrow } from '../../filters/internal.ts';
import { histogramRules, lineRules, type HistogramOptions, type LineOptions } from '../../filters/scene/options.ts';
import type { Chart } from '../../filters/scene/scene.ts';
import { notebook } from '../display/notebook.ts';
import { isTable } from '../display/summaries.ts';
import { counted, withUnits } from '../display/text.ts';
import { fieldToShow, isShowable } from './coloring.ts';
import { Figure, Recipe, type BuildOptions, type Built, type Controllable } from './figure.ts';
import { finiteRangeOf, readScalars } from './scalars.ts';

type Columns = Readonly<Record<string, ArrayLike<number | bigint>>>;
type Series = Chart['series'][number] & { name: string };

const MOST_LINE_POINTS = 2_000_000;

class Histogram extends Recipe<HistogramOptions> {
  readonly #source: Dataset | Pipeline;

  constructor(source: Dataset | Pipeline, options: object) {
    if (!isSource(source)) throw new TypeError('plot.histogram takes a Dataset or a Pipeline.');
    super('plot.histogram', source, histogramRules, options);
    this.#source = source;
  }

  build(run: BuildOptions): Promise<Built> {
    const { field, bins, range, log = false } = this.options;
    return borrow(this.#source, run, async (data) => {
      const source = fieldToShow(data, { colorBy: field }, 'plot.histogram');
      if (!source) throw new Error('plot.histogram needs a field, and the data has none.');
      const { title, byLeaf } = await readScalars(data, source);
      const held = run.held?.chart?.x;
      const own = async () => (await finiteRangeOf(data, source))?.map(Number) ?? [0, 1];
      let [low, high] = range ?? (held ? [held[0], held.at(-1)!] : await own());
      let count = bins ?? held?.subarray(1).length ?? 64;
      if (!range && !held && !bins && source.field.components === 1 && !source.field.column.type.startsWith('float')) {
        // Bins of equal whole widths, or else some would hold one integer more than their neighbours.
        const width = Math.ceil((high - low + 1) / count);
        count = Math.ceil((high - low + 1) / width);
        [low, high] = [low - 0.5, low - 0.5 + width * count];
      } else if (low === high) [low, high] = [low - 0.5, high + 0.5];

      const y = new Float64Array(count);
      for (const { count: length, exact } of byLeaf.values()) {
        for (let id = 0; id < length; id++) {
          const value = Number(exact(id));
          if (value >= low && value <= high)
            y[Math.min(Math.floor(((value - low) * count) / (high - low)), count - 1)]++;
        }
      }
      const x = new Float64Array(count + 1).map((_, edge) => low + ((high - low) * edge) / count);
      const yLabel = `${source.field.association}s`;
      const chart: Chart = { kind: 'histogram', x, xLabel: title, yLabel, series: [{ label: yLabel, y }], log };
      const caption = `${counted(
        y.reduce((sum, inBin) => sum + inBin),
        'value',
      )} in ${counted(count, 'bin')}`;
      return { parts: [], chart, caption, notes: [], provisional: held !== undefined };
    });
  }
}

class Lines extends Recipe<LineOptions> {
  readonly #source: Dataset | Pipeline | Series[];

  constructor(source: Dataset | Pipeline | Table | Columns, options: object) {
    super('plot.line', source, lineRules, options);
    this.#source = isSource(source) ? (source as Dataset | Pipeline) : seriesOfColumns(source as Table | Columns);
  }

  async build(run: BuildOptions): Promise<Built> {
    const { x, y, log = false } = this.options;
    const all = Array.isArray(this.#source) ? this.#source : await borrow(this.#source, run, seriesOfData);
    const named = (name: string) => {
      const found = all.filter((series) => series.name === name || series.label === name);
      if (found.length > 0) return found;
      throw new Error(
        `plot.line has no '${name}' to plot. It has: ${[...new Set(all.map((series) => series.name))].join(', ')}.`,
      );
    };
    const [along] = x === undefined ? all : named(x);
    const chosen =
      y === undefined
        ? all.slice(Array.isArray(this.#source) ? 1 : 4).filter((series) => series !== along)
        : [y].flat().flatMap(named);
    if (chosen.length === 0) throw new Error('plot.line has nothing to plot: the data has no values at its points.');

    // The plotting library wants x in ascending order.
    const order = Array.from(along.y.keys()).filter((row) => Number.isFinite(along.y[row]));
    order.sort((a, b) => along.y[a] - along.y[b]);
    const sorted = (values: Float64Array) => Float64Array.from(order, (row) => values[row]);
    const series = chosen.map(({ label, y: values }) => ({ label, y: sorted(values) }));
    const yLabel = series.length === 1 ? series[0].label : 'value';
    const chart: Chart = { kind: 'line', x: sorted(along.y), xLabel: along.label, yLabel, series, log };
    return { parts: [], chart, caption: counted(order.length, 'point'), notes: [] };
  }
}

/** The rows' numbers come first. */
function seriesOfColumns(source: Table | Columns): Series[] {
  const columns = isTable(source)
    ? source.schema.fields.map(({ name }, index) => [name, [...source.getChildAt(index)!]] as const)
    : Object.entries(source ?? {});
  const isNumeric = (value: unknown) => value === null || typeof value === 'number' || typeof value === 'bigint';
  const series = columns
    .filter(([, values]) => typeof values?.length === 'number' && Array.from<unknown>(values).every(isNumeric))
    .map(([name, values]) => ({
      name,
      label: name,
      y: Float64Array.from(values as ArrayLike<number | null>, (value) => Number(value ?? NaN)),
    }));
  if (series.length === 0 || series.some(({ y }) => y.length !== series[0].y.length)) {
    throw new TypeError('plot.line takes a Dataset, a Pipeline, an Arrow table, or an object of equally long arrays.');
  }
  return [{ name: 'row', label: 'row', y: series[0].y.map((_, row) => row) }, ...series];
}

/** The distance along the points and their coordinates come first, and then each component of each point field. */
async function seriesOfData(data: Data): Promise<Series[]> {
  const [leaf, ...others] = leavesOf(data);
  if (!leaf || others.length > 0) throw new TypeError('plot.line takes one block at a time.');
  const count = pointCountOf(leaf.grid);
  if (count > MOST_LINE_POINTS)
    throw new RangeError(`plot.line takes the points of a line, and this has ${counted(count, 'point')}.`);
  const points = await pointsOf([leaf]);
  const coordinates = ['x', 'y', 'z'].map((name, axis) => ({
    name,
    label: withUnits({ name, units: leaf.axisUnits?.[axis] }),
    y: new Float64Array(count).map((_, id) => points[3 * id + axis]),
  }));
  let travelled = 0;
  const distance = new Float64Array(count).map(
    (_, id) => id && (travelled += Math.hypot(...coordinates.map(({ y }) => y[id] - y[id - 1]))),
  );
  const series: Series[] = [{ name: 'distance', label: 'distance', y: distance }, ...coordinates];
  for (const field of leaf.fields.filter((candidate) => candidate.association === 'point' && isShowable(candidate))) {
    for (let component = 0; component < field.components; component++) {
      const { title, byLeaf } = await readScalars(leaf, field.components > 1 ? { field, component } : { field });
      const { exact } = byLeaf.get(leaf)!;
      series.push({ name: field.name, label: title, y: distance.map((_, id) => Number(exact(id))) });
    }
  }
  return series;
}

export const plot = {
  /** Shows how a field's values are spread. NaN is left out. */
  histogram(data: Dataset | Pipeline, options: Controllable<HistogramOptions> = {}): Figure {
    return notebook.show(new Figure(new Histogram(data, options)));
  },
  /** Plots fields along a dataset's points, or the columns of a table or of an object of arrays. */
  line(data: Dataset | Pipeline | Table | Columns, options: Controllable<LineOptions> = {}): Figure {
    return notebook.show(new Figure(new Lines(data, options)));
  },
};
