// Reads the attributes of a legacy file.
import type { Association, Field } from '../../data/data.ts';
import type { Column } from '../../device/column.ts';
import type { AnyField } from '../assemble/fields.ts';
import { unreadColumn } from '../assemble/outline.ts';
import { lookUp } from '../errors.ts';
import type { Scanner, StoredType } from './read-arrays.ts';

export interface Section {
  readonly association: Association;
  readonly count: number;
}

type Marks = Pick<Field, 'role' | 'categorical'>;

/** Those whose line is `KEYWORD name type`. */
const plainAttributes: Record<string, [components: number, marks: Marks]> = {
  VECTORS: [3, { role: 'vectors' }],
  NORMALS: [3, { role: 'normals' }],
  TENSORS: [9, { role: 'tensors' }],
  TENSORS6: [6, { role: 'tensors' }],
  GLOBAL_IDS: [1, { categorical: true }],
  PEDIGREE_IDS: [1, { categorical: true }],
  PROCESS_IDS: [1, { categorical: true }],
  EDGE_FLAGS: [1, {}],
};

function readArray(
  scanner: Scanner,
  { association, count }: Section,
  name: string,
  components: number,
  type: StoredType,
  marks: Marks = {},
): Promise<AnyField[]> {
  const { reading } = scanner;
  return reading.within(`In the array '${name}'`, async () => {
    const length = count * components;
    if (association !== 'dataset' && !reading.wants(name)) {
      await scanner.skip(type, length);
      scanner.metadata(components);
      return [];
    }
    const content =
      type === 'string'
        ? { values: scanner.strings(length) }
        : { column: await scanner[association === 'dataset' ? 'column' : 'bulk'](type, length), ...marks };
    const metadata = scanner.metadata(components);
    return [{ name, association, components, ...content, ...(type !== 'string' && metadata) }];
  });
}

/** Gives undefined for a keyword that starts no attribute. */
export async function readAttribute(
  scanner: Scanner,
  keyword: string,
  section: Section,
): Promise<AnyField[] | undefined> {
  if (keyword === 'FIELD') return readFieldBlock(scanner, section.association);
  if (section.association === 'dataset') return undefined;
  const plain = lookUp(plainAttributes, keyword);
  if (plain) return readArray(scanner, section, scanner.name(), plain[0], scanner.type(), plain[1]);

  switch (keyword) {
    case 'SCALARS': {
      const [name, type] = [scanner.name(), scanner.type()];
      return readArray(scanner, section, name, scalarComponents(scanner), type, { role: 'scalars' });
    }
    case 'TEXTURE_COORDINATES':
      return readArray(scanner, section, scanner.name(), scanner.count(keyword), scanner.type(), {
        role: 'textureCoordinates',
      });
    case 'COLOR_SCALARS': {
      const fields = await readArray(
        scanner,
        section,
        scanner.name(),
        scanner.count(keyword),
        scanner.binary ? 'uint8' : 'float32',
        { role: 'scalars' },
      );
      return scanner.binary
        ? fields
        : fields.map((field) => ({ ...field, column: colourBytes(scanner, (field as Field).column) }));
    }
    case 'LOOKUP_TABLE':
      scanner.name();
      await scanner.skip(scanner.binary ? 'uint8' : 'float32', 4 * scanner.count(keyword));
      return [];
    default:
      return undefined;
  }
}

/** The count is optional, and some programs leave out the lookup table that should follow it. */
function scalarComponents(scanner: Scanner): number {
  const { cursor } = scanner;
  const { position } = cursor;
  const counted = /^\s*\d+\s*(lookup_table|$)/i.test(cursor.line() ?? '');
  cursor.position = position;
  const components = counted ? scanner.count('The number of components') : 1;
  if (cursor.accept('lookup_table')) scanner.name();
  return components;
}

function colourBytes({ reading: { scope, job } }: Scanner, fractions: Column): Column {
  if (job.outline) return unreadColumn('uint8', fractions.length);
  const bytes = scope.copyOf(
    Uint8Array.from(fractions.view() as Float32Array, (value) => Math.min(Math.max(255 * value + 0.5, 0), 255)),
  );
  scope.drop(fractions);
  return bytes;
}

async function readFieldBlock(scanner: Scanner, association: Association): Promise<AnyField[]> {
  scanner.name();
  const fields: AnyField[] = [];
  for (let left = scanner.count('The number of arrays in FIELD'); left > 0; left--) {
    const name = scanner.name();
    if (name === 'NULL_ARRAY') continue;
    const components = scanner.count(`The number of components of '${name}'`);
    const count = scanner.count(`The length of '${name}'`);
    fields.push(...(await readArray(scanner, { association, count }, name, components, scanner.type())));
  }
  return fields;
}
