// The arrays of one VTKHDF dataset at one step.
import type { Association, Field } from '../../data/data.ts';
import type { Column } from '../../device/column.ts';
import type { AnyField } from '../assemble/fields.ts';
import { unreadColumn } from '../assemble/outline.ts';
import {
  arrayOf,
  attributesOf,
  type Dataset,
  datasetIn,
  type Group,
  groupIn,
  holdsText,
  textsFrom,
} from '../hdf5/library.ts';
import type { Reading } from '../reading.ts';
import { range, readNumbers, readPart, type StoredArray } from '../volume/arrays.ts';
import { productOf } from '../volume/strides.ts';
import { inverse, roleNames, sectionNames } from '../vtk-xml/names.ts';
import { COMPONENT_NAMES, UNITS } from './names.ts';

export class Source {
  readonly group: Group;
  readonly reading: Reading;
  readonly steps?: Group;
  readonly step: number;

  constructor(group: Group, reading: Reading, step: number) {
    this.group = group;
    this.reading = reading;
    this.steps = groupIn(group, 'Steps');
    this.step = step;
  }

  array(name: string, parent: Group | undefined = this.group): StoredArray {
    const dataset = datasetIn(parent, name);
    const array = dataset && arrayOf(dataset, this.reading.job.signal);
    if (!array?.shape.length) throw new Error(`The array '${name}' is missing.`);
    return array;
  }

  /** `count` rows from `first` on. */
  async rows(name: string, first: number, count: number, parent?: Group, unread = false): Promise<Column> {
    const array = this.array(name, parent);
    const [length, ...rest] = array.shape;
    if (![first, count].every((value) => Number.isSafeInteger(value) && value >= 0) || first + count > length) {
      throw new Error(`The array '${name}' has ${length} rows, and ${count} are needed from row ${first} on.`);
    }
    if (unread) return unreadColumn(array.type, count * productOf(rest));
    return readPart(this.reading.scope, array, [range(count, first), ...rest.map((size) => range(size))]);
  }

  async numberAt(name: string, row: number, parent?: Group, column = 0): Promise<number> {
    return Number((await this.rows(name, row, 1, parent)).view()[column]);
  }

  /** What `Steps` says of this step, if it has such an array. */
  async stepValue(name: string, column = 0): Promise<number | undefined> {
    return datasetIn(this.steps, name) && this.numberAt(name, this.step, this.steps, column);
  }

  datasetsOf(association: Association): { name: string; dataset: Dataset; section: Group }[] {
    const section = groupIn(this.group, sectionNames[association]);
    return (section?.keys() ?? []).flatMap((name) => {
      const dataset = datasetIn(section, name);
      return dataset && (holdsText(dataset) || arrayOf(dataset)) ? { name, dataset, section: section! } : [];
    });
  }

  /** Rows of an array in a section, as a field. */
  async field(association: Association, name: string, first: number, count: number): Promise<AnyField> {
    const section = groupIn(this.group, sectionNames[association])!;
    const dataset = datasetIn(section, name)!;
    const components = productOf(dataset.shape!.slice(1));
    if (holdsText(dataset)) {
      return {
        name: nameFrom(name),
        association,
        components,
        values: count > 0 ? textsFrom(dataset.slice([[first, first + count]]), dataset.metadata) : [],
      };
    }
    const column = await this.rows(name, first, count, section, this.reading.job.outline && association !== 'dataset');
    return { association, components, column, ...marksOf(name, dataset, section) };
  }

  async datasetFields(): Promise<AnyField[]> {
    const fields: AnyField[] = [];
    for (const { name, dataset } of this.datasetsOf('dataset')) {
      const first = await this.stepValue(`FieldDataOffsets/${name}`);
      const count =
        (await this.stepValue(`FieldDataSizes/${name}`, 1)) ?? (first === undefined ? dataset.shape![0] : 1);
      if (count !== undefined) fields.push(await this.field('dataset', name, first ?? 0, count));
    }
    return fields;
  }
}

/** HDF5 has no way to write a slash in a name, or the name `.`. */
export const nameFor = (name: string): string =>
  name.replaceAll(/\/|^\.$|%(?=2[EF5])/g, (text) => `%${text.charCodeAt(0).toString(16).toUpperCase()}`);
export const nameFrom = (name: string): string => name.replaceAll(/%2[EF5]/g, decodeURIComponent);

export function marksOf(
  name: string,
  dataset: Dataset,
  section: Group,
): Pick<Field, 'name' | 'role' | 'units' | 'componentNames'> {
  const [own, shared] = [attributesOf(dataset), attributesOf(section)];
  const role = Object.entries(inverse(roleNames)).find(
    ([mark]) => shared.get(mark) === name || String(own.get('Attribute')).toLowerCase() === mark.toLowerCase(),
  )?.[1];
  const componentNames = own.has(COMPONENT_NAMES)
    ? [dataset.attrs[COMPONENT_NAMES].value as string[]].flat()
    : undefined;
  return { name: nameFrom(name), role, units: own.has(UNITS) ? String(own.get(UNITS)) : undefined, componentNames };
}

/** The times of a dataset, or of the first of a composite's blocks that has any. */
export async function timesOf(group: Group, reading: Reading): Promise<number[] | undefined> {
  const owner = [group, ...group.keys().map((name) => groupIn(group, name))].find((member) => groupIn(member, 'Steps'));
  if (!owner) return undefined;
  const source = new Source(owner, reading, 0);
  const times = [...(await readNumbers(reading.scope, source.array('Values', source.steps)))];
  return times.slice(0, Number(attributesOf(source.steps!).get('NSteps')?.[0] ?? times.length));
}
