// From a field to shades: places on a colour map. The page never sees the values, so their type does not matter to it.
import { GHOST_FIELD, leavesOf, type Association, type Data, type Field } from '../../filters/data/data.ts';
import type { ChosenField } from '../../filters/data/fields.ts';
import type { ViewOptions } from '../../filters/scene/options.ts';
import type { Legend } from '../../filters/scene/scene.ts';
import { findScalars, finiteRangeOf, readScalars, type Scalars } from './scalars.ts';

/** A raster has 255 shades, and each category needs two to be told from its neighbours. */
const MOST_CATEGORIES = 120;

export interface Shading {
  association: Association;
  categorical: boolean;
  shade: (id: number) => number;
}

export interface Coloring {
  legend: Legend;
  shadeOf(value: number): number;
  /** Nothing for a block that lacks the field. */
  of(leaf: Data): Shading | undefined;
}

export const isShowable = ({ role, name, association }: Field): boolean =>
  association !== 'dataset' && role !== 'normals' && role !== 'textureCoordinates' && name !== GHOST_FIELD;

export function fieldToShow(data: Data, options: ViewOptions, owner = 'view'): ChosenField | undefined {
  if (options.color !== undefined) return undefined;
  if (options.colorBy !== undefined) return findScalars(data, options.colorBy, owner);
  const fields = leavesOf(data).flatMap((leaf) => leaf.fields.filter(isShowable));
  const field =
    fields.find(({ role }) => role === 'scalars') ??
    fields.find(({ role }) => role === 'vectors') ??
    // Whole numbers are often mere ids.
    fields.find(({ components, column }) => components === 1 && column.type.startsWith('float')) ??
    fields.find(({ column }) => column.type.startsWith('float')) ??
    fields[0];
  return field && { field };
}

/** `held` is a legend whose range to keep. */
export async function coloringOf(data: Data, options: ViewOptions, held?: Legend): Promise<Coloring | undefined> {
  const source = fieldToShow(data, options);
  const asked =
    (options.colorBy ?? options.colormap ?? options.range ?? options.log ?? options.categorical) !== undefined;
  if (!source && asked)
    throw new Error('The view has options for a colour map, but the data has no field to colour by.');
  if (!source) return undefined;

  const { title, byLeaf } = await readScalars(data, source);
  const { colormap = 'viridis', nanColor = '#999', log = false } = options;
  const blocks = [...byLeaf.values()];
  const categories = (options.categorical ?? source.field.categorical) ? categoriesOf(blocks) : undefined;
  if (options.categorical && !categories) {
    throw new RangeError(`${title} has more than ${MOST_CATEGORIES} distinct values, too many for 'categorical'.`);
  }
  const legend: Legend = { title, colormap, nanColor, log, range: [0, 1] };
  const coloring = (shadeOf: Coloring['shadeOf'], shader: (scalars: Scalars) => Shading['shade']): Coloring => ({
    legend,
    shadeOf,
    of(leaf) {
      const scalars = byLeaf.get(leaf);
      return scalars && { association: source.field.association, categorical: !!categories, shade: shader(scalars) };
    },
  });

  if (categories) {
    const kept = held?.title === title ? (held.categories ?? []) : [];
    const names = (legend.categories = [...new Set([...kept, ...categories.map(String)])].slice(0, MOST_CATEGORIES));
    const shades = new Map(categories.map((value) => [value, (names.indexOf(String(value)) + 0.5) / names.length]));
    const shadeOf = (value: number) => (names.indexOf(String(value)) + 0.5) / names.length;
    return coloring(
      shadeOf,
      ({ exact }) =>
        (id) =>
          shades.get(exact(id)) ?? NaN,
    );
  }

  const own = options.range ? undefined : await finiteRangeOf(data, source, log);
  // One colour says more than a bar from 0.5 to 0.5, as on a contour.
  if (!asked && data.grid.kind !== 'image' && !(own && own[0] < own[1])) return undefined;
  // Numbers cannot tell neighbouring 64-bit integers apart, so they are counted from the lowest.
  const base = typeof own?.[0] === 'bigint' && !log && !Number.isSafeInteger(Number(own[0])) ? own[0] : undefined;
  const offset = (value: number | bigint) => Number(base === undefined ? value : (value as bigint) - base);
  if (base !== undefined) legend.title += base < 0 ? ` + ${-base}` : ` − ${base}`;
  const kept = held?.title === legend.title && held.log === log ? held.range : undefined;
  const [low, high] = (legend.range = [...(options.range ?? kept ?? own?.map(offset) ?? [1, 1])] as [number, number]);
  if (log && low <= 0) throw new RangeError(`A logarithmic scale needs a range above 0, not ${low} to ${high}.`);

  const [start, span] = log ? [Math.log(low), Math.log(high) - Math.log(low)] : [low, high - low];
  const shadeOf = (value: number) => {
    const distance = (log ? (value > 0 ? Math.log(value) : NaN) : value) - start;
    return Math.min(Math.max(span > 0 ? distance / span : 0.5 + Math.sign(distance), 0), 1);
  };
  return coloring(
    shadeOf,
    ({ exact }) =>
      (id) =>
        shadeOf(offset(exact(id))),
  );
}

/** Ascending, unless there are too many. */
function categoriesOf(blocks: Scalars[]): (number | bigint)[] | undefined {
  const found = new Set<number | bigint>();
  for (const { count, exact } of blocks) {
    for (let id = 0; id < count; id++) if (found.add(exact(id)).size > MOST_CATEGORIES + 1) return undefined;
  }
  found.delete(NaN);
  return found.size > 0 && found.size <= MOST_CATEGORIES ? [...found].sort((a, b) => (a < b ? -1 : 1)) : undefined;
}
