// Writes the points and their fields as an Arrow table.
import { RecordBatch, RecordBatchFileWriter, RecordBatchStreamWriter, Schema } from 'apache-arrow';
import { tableOf } from '../../data/arrow.ts';
import type { Data } from '../../data/data.ts';
import { encodeExtras, EXTRAS } from '../assemble/extras.ts';
import { extensionOf } from '../files/paths.ts';
import type { Saving } from '../saving.ts';
import { checkTable } from '../table/points.ts';

export async function write(path: string, data: Data, saving: Saving): Promise<void> {
  checkTable(data);
  const table = await tableOf(data, { points: true });
  const written = data.fields.filter(({ association }) => association === 'point');
  const schema = new Schema(table.schema.fields, new Map([[EXTRAS, encodeExtras(data, written)]]));
  const writer = extensionOf(path) === '.arrows' ? new RecordBatchStreamWriter() : new RecordBatchFileWriter();
  writer.writeAll(table.batches.map((batch) => new RecordBatch(schema, batch.data)));
  await saving.write(path, writer);
}
