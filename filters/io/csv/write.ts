// Writes the points and their fields as CSV.
import Papa from 'papaparse';
import { isNumeric } from '../../data/build/fields.ts';
import type { Data } from '../../data/data.ts';
import type { SingleGrid } from '../../data/grids.ts';
import { worldPositions } from '../../data/points.ts';
import { pointsOfGrid } from '../assemble/convert.ts';
import { allFieldsOf } from '../assemble/fields.ts';
import { COMMA, TextWriter } from '../files/text-writer.ts';
import type { Saving } from '../saving.ts';
import { checkTable, coordinatesAmong } from '../table/points.ts';
import { escaped } from './dialect.ts';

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
  const columns = fields.map((field) => ({
    width: field.components,
    values: isNumeric(field) ? field.column.view() : field.values,
  }));

  const writer = new TextWriter();
  writer.text(header.map(cellOf).join(','), COMMA);
  writer.endLine();
  await saving.write(
    path,
    writer.rows(positions.length / 3, (row) => {
      writer.values(positions, 3 * row, 3 * row + 3, COMMA);
      for (const { width, values } of columns) {
        if (ArrayBuffer.isView(values)) writer.values(values, row * width, (row + 1) * width, COMMA);
        else for (const text of values.slice(row * width, (row + 1) * width)) writer.text(cellOf(text), COMMA);
      }
      writer.endLine();
    }),
  );
}
