'use worklets';
// A dataset's fields at the points of another grid.
import { takeTexts } from '../data/carry.ts';
import { type Coordinates, coordinatesOf, pointAt, pointAtIndex, xyz } from '../data/coordinates.ts';
import { type Data, type Field, leavesOf, type TextField } from '../data/data.ts';
import { cellCountOf, isStructured, pointCountOf, type SingleGrid, type Triple, triple } from '../data/grids.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { forEachWeight, locate, type Locator, locatorOf, type Place } from '../locate/index.ts';
import { type Inside, type Position, trustedWorklet, uniform } from '../worklet/define.ts';
import { type ElementType, isFloatType } from '../worklet/element-types.ts';
import { f32, floatBits, floatFromBits, i32 } from '../worklet/intrinsics.ts';
import { add, type Vec3, vec3 } from '../worklet/lanes.ts';
import { storeTuple } from '../worklet/tuples.ts';
import { blend, blendedTypeOf, inParts, type Mode } from './blend.ts';
import { isValueField } from './choices.ts';

/** The name that VTK gives to the flags of the points that were found. */
export const VALID_FIELD = 'vtkValidPointMask';

interface Search {
  readonly locator: Locator;
  readonly targets: Coordinates;
  /** From the targets' origin to the locator's, in two parts so that float32 does not round it. */
  readonly shift: Vec3;
  readonly fine?: Vec3;
}

function search({ locator, targets, shift, fine }: Inside<Search>, item: number, at: Position): Place {
  const point = targets.kind === 'listed' ? pointAt(targets, item) : pointAtIndex(targets, at);
  return locate(locator, add(point, shift), undefined, fine);
}

const PLACE_WORDS = 6;

/** Searching a mesh is slow, so it is done once for all fields. */
const findPlaces = trustedWorklet({ how: uniform<Search>(), places: 'element' }, ({ how, places }, i, index) => {
  const { cell, at, local } = search(how, i, index);
  storeTuple(places, i, [cell, at.x, at.y, floatBits(local.x), floatBits(local.y), floatBits(local.z)]);
});

const sampleField = trustedWorklet(
  {
    how: uniform<Search>(),
    places: 'element',
    values: 'gather',
    result: 'element',
    components: 'constant',
    mode: uniform<Mode>(),
    onCells: 'boolean',
    isFirst: 'boolean',
  },
  ({ how, places, values, result, components, mode, onCells, isFirst }, i, index) => {
    const word = (k: number) => places[6 * i + k];
    const place = places
      ? {
          cell: word(0),
          at: { x: word(1), y: word(2), z: 0 },
          local: vec3(floatFromBits(word(3)), floatFromBits(word(4)), floatFromBits(word(5))),
        }
      : search(how, i, index);
    const isFound = place.cell >= 0;
    const weights = (visit: (id: number, weight: number) => void) => {
      if (isFound && onCells) visit(place.cell, 1);
      else if (isFound) forEachWeight(how.locator, place, visit);
    };
    if (isFirst || isFound) storeTuple(result, i, blend(values, components, mode, weights));
  },
);

const count = trustedWorklet({ result: 'element', first: 'number', step: 'number' }, ({ result, first, step }, i) => {
  result[i] = first + i32(step) * i;
});

const rebase = trustedWorklet(
  { exact: 'element', offsets: 'element', origin: uniform<Triple>() },
  ({ exact, offsets, origin }, i) => {
    for (let axis = 0; axis < 3; axis++) offsets[3 * i + axis] = f32(exact[3 * i + axis] - origin[axis]);
  },
);

async function searchFor(compute: Compute, locator: Locator, grid: SingleGrid): Promise<Search> {
  let targets = coordinatesOf(compute, grid);
  const { origin } = locator;
  if ('points' in grid && grid.points.exact && origin.some((part, axis) => part !== targets.origin[axis])) {
    const offsets = compute.allocate('float32', grid.points.exact.length);
    await compute.map(rebase, grid.points.count, { exact: grid.points.exact, offsets, origin });
    targets = { kind: 'listed', origin, offsets };
  }
  const gap = triple((axis) => targets.origin[axis] - origin[axis]);
  const shift = triple((axis) => Math.fround(gap[axis]));
  const fine = gap.some(Boolean) ? xyz(triple((axis) => gap[axis] - shift[axis])) : undefined;
  return { locator, targets, shift: xyz(shift), fine };
}

/** Fields that stand for texts, and for the valid flags, hold numbers that count on from block to block. */
async function counting(
  compute: Compute,
  like: Omit<Field, 'column' | 'components'>,
  length: number,
  first: number,
  step: number,
) {
  const column = compute.allocate(step ? 'int32' : 'uint8', length);
  await compute.map(count, length, { result: column, first, step });
  return { name: like.name, association: like.association, components: 1, categorical: true, column };
}

const keyOf = ({ name, association }: Pick<Field, 'name' | 'association'>): string => `${association} ${name}`;

/** What holds one field of every block. */
function commonType(fields: readonly Field[]): ElementType {
  const [type, ...others] = new Set(fields.map(blendedTypeOf));
  return others.length > 0 ? 'float64' : type;
}

export interface Probed {
  readonly fields: Field[];
  readonly texts: TextField[];
}

/** Where blocks overlap, the first counts. */
export async function probe(
  compute: Compute,
  source: Data,
  grid: SingleGrid,
  { names, owner }: { names?: readonly string[]; owner: string },
): Promise<Probed> {
  const isWanted = (field: Field | TextField) =>
    isValueField(field) && (names?.includes(field.name) ?? field.name !== VALID_FIELD);
  const leaves = leavesOf(source);
  const all = Map.groupBy(
    leaves.flatMap((leaf) => leaf.fields.filter(isWanted)),
    keyOf,
  );
  const points = pointCountOf(grid);
  const results = new Map<string, Field>();
  for (const [key, [field, ...others]] of all) {
    if (others.some(({ components }) => components !== field.components))
      throw new TypeError(`${owner}: the blocks differ in the number of components of '${field.name}'.`);
    results.set(key, { ...field, column: compute.allocate(commonType([field, ...others]), field.components * points) });
  }
  const needsFlags = [...results.values()].some(({ column }) => !isFloatType(column.type));
  const textRows = new Map<string, TextField>();

  const written = new Set<string>();
  for (const leaf of leaves.toReversed()) {
    const cells = cellCountOf(leaf.grid);
    if (cells === 0) continue;
    const work = compute.child();
    try {
      const fields = leaf.fields.filter(isWanted);
      for (const text of leaf.texts?.filter(isWanted) ?? []) {
        const { components } = text;
        const before = textRows.get(keyOf(text))?.values ?? Array<string>(components).fill('');
        textRows.set(keyOf(text), { ...text, values: before.concat(text.values) });
        fields.push(await counting(work, text, text.values.length / components, before.length / components, 1));
      }
      if (needsFlags) fields.push(await counting(work, { name: VALID_FIELD, association: 'cell' }, cells, 1, 0));

      const how = await searchFor(
        work,
        await locatorOf(work, { axisUnits: source.axisUnits, ...leaf }, { owner }),
        grid,
      );
      const shape = isStructured(grid) ? grid.dimensions : points;
      const places = how.locator.kind === 'mesh' ? work.allocate('int32', PLACE_WORDS * points) : undefined;
      if (places) await work.map(findPlaces, shape, { how, places });
      for (const field of fields) {
        const key = keyOf(field);
        if (!results.has(key)) results.set(key, { ...field, column: compute.allocate(field.column.type, points) });
        const [onCells, isFirst] = [field.association === 'cell', !written.has(key)];
        const mode = field.categorical ? 'nearest' : 'interpolate';
        const fill = (values: Column, components: number, result: Column) =>
          work.map(sampleField, shape, { how, places, values, result, components, mode, onCells, isFirst });
        await inParts(work, field, results.get(key)!, fill, { keeps: !isFirst });
        written.add(key);
      }
    } finally {
      work.release();
    }
  }

  const probed: Probed = { fields: [], texts: [] };
  for (const [key, field] of results) {
    const { type, length } = field.column;
    const missing = (values: { fill(value: never): unknown }) => void values.fill(NaN as never);
    const column = written.has(key)
      ? field.column
      : isFloatType(type)
        ? compute.deferred(type, length, missing)
        : compute.zeros(type, length);
    const clashes = field.association === 'cell' && results.has(keyOf({ ...field, association: 'point' }));
    const name = clashes ? `${field.name} (cell)` : field.name;
    const text = textRows.get(key);
    if (!text) {
      const isOutranked = [...results.values()].some(
        (other) => other.association === 'point' && other.role === field.role,
      );
      const role = field.association === 'cell' && isOutranked ? undefined : field.role;
      probed.fields.push({ ...field, name, role, association: 'point', column });
    } else {
      const [rows] = await takeTexts([text], column as Column<'int32'>);
      probed.texts.push({ ...rows, name, association: 'point' });
    }
  }
  return probed;
}
