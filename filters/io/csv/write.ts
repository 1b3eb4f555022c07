// Writes the points and their fields as CSV.
import Papa from 'papaparse';
import { isNumeric } from '../../data/build/fields.ts';
import type { Data } from '../../data/data.ts';
import type { SingleGrid } from '../../data/grids.ts';
import { worldPositions } from '../../data/points.ts';
import { pointsOfGrid } from '../assemble/convert.ts';
import { allFieldsOf } from '../assemble/fields.ts';
import { formatterFor } from '../files/text.ts';
import type { Saving } from '../saving.ts';
import { checkTable, coordinatesAmong } from '../table/points.ts';
import { escaped } from './dialect.ts';

const ROWS = 4096;
const cellOf = (text: string): string => Papa.unparse([[escaped(text)]], { quotes: /[;\t|]/.test(text) });

export async function write(path: string, data: Data, saving: Saving): Promise<void> {
  checkTable(data);
  const positions = await worldPositions(pointsOfGrid(saving.scope, data.grid as SingleGrid));
  const fields = allFieldsOf(data, 'point');
  const names = fields.flatMap(({ name, components }) =>
    components === 1 ? name : Array.from({ length: components }, (_, component) => `${name}:${component}`),
  );
  const clash = names.some((name) => /^[xyz]$/i.test(name)) || coordinatesAmong(names);
  const header = [...(clash ? ['Points:0', 'Points:1', 'Points:2'] : ['x', 'y', 'z']), ...names];
  const columns = [
    { components: 3, values: positions },
    ...fields.map((field) => ({ ...field, values: isNumeric(field) ? field.column.view() : field.values })),
  ].map(({ components, values }) => ({
    components,
    values,
    format: ArrayBuffer.isView(values) ? formatterFor(values) : cellOf,
  }));

  function* chunks(): Generator<string> {
    yield `${header.map(cellOf).join(',')}\n`;
    for (let first = 0, count = positions.length / 3; first < count; first += ROWS) {
      let text = '';
      for (let row = first; row < Math.min(first + ROWS, count); row++) {
        let separator = '';
        for (const { components, values, format } of columns) {
          for (let at = row * components; at < (row + 1) * components; at++, separator = ',')
            text += separator + format(values[at] as never);
        }
        text += '\n';
      }
      yield text;
    }
  }
  await saving.write(path, chunks());
}
