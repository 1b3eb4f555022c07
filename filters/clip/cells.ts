'use worklets';
// Pass 3: the whole cells, and after them the pieces of the cut ones.
import { prefetchCell } from '../contour/marching-cubes/cases.ts';
import { note } from '../contour/marching-cubes/classify.ts';
import type { CountedCells } from '../contour/marching-cubes/edges.ts';
import { CENTRE, FIRST_EDGE, ROW } from '../contour/marching-cubes/recipes.ts';
import { cellSizeOf, CellType } from '../data/cell-types.ts';
import type { CellList, UnstructuredGrid } from '../data/grids.ts';
import { cellAt, type CellRun } from '../data/topology.ts';
import type { Column } from '../device/column.ts';
import type { Compute } from '../device/compute.ts';
import { rankOfBit } from '../device/primitives/compact.ts';
import { scanTotal } from '../device/primitives/scan.ts';
import { offsetIn } from '../device/primitives/tally.ts';
import type { Ids } from '../extract/lists.ts';
import { trustedWorklet, uniform } from '../worklet/define.ts';
import { constant, i32 } from '../worklet/intrinsics.ts';

/** The result's points are the kept ones, then those on edges, and then the centres of pieces. */
export interface Numbering {
  /** One bit for each of the input's points, and how many are set before each word. */
  readonly kept: Ids;
  readonly ranks: Ids;
  readonly firstOnEdge: number;
  readonly firstCentre: number;
}

const measureWhole = trustedWorklet(
  { run: uniform<CellRun>(), ids: 'element', sizes: 'element', found: 'scatter' },
  ({ run, ids, sizes, found }, item) => {
    const { type, size } = cellAt(run, ids[item]);
    sizes[item] = size;
    note(found, 1 << type);
  },
);

const copyWhole = trustedWorklet(
  {
    run: uniform<CellRun>(),
    numbering: uniform<Numbering>(),
    ids: 'element',
    isUniform: 'boolean',
    connectivity: 'scatter',
    offsets: 'element',
    types: 'element',
  },
  ({ run, numbering: { kept, ranks }, ids, isUniform, connectivity, offsets, types }, item) => {
    const { type, size, point } = cellAt(run, ids[item]);
    const start = isUniform ? size * item : i32(offsets[item]);
    if (run.kind === 'lattice') {
      // Neighbours along x are neighbours in the result too.
      for (let corner = 0; corner < size; corner += 2) {
        const odd = (corner >> 1) & 1;
        const first = rankOfBit(kept, ranks, point(corner + odd));
        connectivity[start + corner + odd] = first;
        if (size > 1) connectivity[start + corner + 1 - odd] = first + 1;
      }
    } else
      for (let corner = 0; corner < size; corner++)
        connectivity[start + corner] = rankOfBit(kept, ranks, point(corner));
    if (offsets && isUniform) offsets[item] = start;
    if (types) types[item] = type;
  },
);

const writePieces = trustedWorklet(
  {
    cut: uniform<CountedCells>(),
    numbering: uniform<Numbering>(),
    onEdges: 'gather',
    /** Where the whole cells' ids end. */
    firstId: 'number',
    connectivity: 'scatter',
    /** These two start at the first piece. */
    offsets: 'scatter',
    types: 'scatter',
    /** The centres' offsets, and after them their points. */
    centres: 'scatter',
    firstAround: 'number',
  },
  ({ cut, numbering, onEdges, firstId, connectivity, offsets, types, centres, firstAround }, item) => {
    const { table, counts } = cut;
    const row = cut.rows[item];
    const entry = (column: number) => table[row + constant(column)];
    const start = (column: number) => offsetIn(counts, constant(column), item);
    prefetchCell(cut.run, cut.ids[item]);
    const cell = cellAt(cut.run, cut.ids[item]);
    const [edges, centre] = [start(ROW.edges), start(ROW.centres)];
    const idOf = new Int32Array(constant(CENTRE) + 1);
    for (let corner = 0; corner < cell.size; corner++)
      idOf[corner] = rankOfBit(numbering.kept, numbering.ranks, cell.point(corner));
    for (let edge = entry(ROW.edges) - 1; edge >= 0; edge--)
      idOf[constant(FIRST_EDGE) + edge] = numbering.firstOnEdge + onEdges[edges + edge];
    idOf[constant(CENTRE)] = numbering.firstCentre + centre;

    let [at, end] = [row + constant(ROW.first) + entry(ROW.edges), firstId + start(ROW.ids)];
    for (let piece = start(ROW.pieces), last = piece + entry(ROW.pieces); piece < last; piece++) {
      const size = table[at + 1];
      // Unrolled, since the size of the next piece is hard to predict. The last corner is written more than once.
      for (let k = 0; k < 5; k++)
        connectivity[end + Math.min(k, size - 1)] = idOf[table[at + 2 + Math.min(k, size - 1)]];
      for (let corner = 5; corner < size; corner++) connectivity[end + corner] = idOf[table[at + 2 + corner]];
      if (types) types[piece] = table[at];
      if (offsets) offsets[piece] = end;
      end += size;
      at += 2 + size;
    }
    if (entry(ROW.centres) > 0) centres[centre + 1] = start(ROW.centreIds) + entry(ROW.centreIds);
    const around = firstAround + start(ROW.centreIds);
    for (let k = entry(ROW.centreIds) - 1; k >= 0; k--) centres[around + k] = idOf[table[at + k]];
  },
);

const storeOne = trustedWorklet({ values: 'element', value: 'number' }, ({ values, value }, i) => {
  values[i] = value;
});

export interface Parts {
  readonly whole: Ids;
  readonly cut: CountedCells;
  /** One bit for each type of piece. */
  readonly types: number;
  readonly onEdges: Ids;
}

type Cells = Pick<UnstructuredGrid, 'cells' | 'types' | 'distinctTypes'>;

/** The result's cells, and the points that each centre is the mean of. */
export async function connect(
  compute: Compute,
  parts: Parts,
  numbering: Numbering,
): Promise<Cells & { around: CellList }> {
  const { whole, cut, onEdges } = parts;
  const { run, counts } = cut;
  const count = whole.length + counts.totals[ROW.pieces];
  const starts = compute.allocate('int32', count + 1);

  const onlyType = run.kind === 'lattice' ? run.type : run.kind === 'unstructured' ? run.types : undefined;
  const isUniform = typeof onlyType === 'number';
  let [firstId, typeBits] = [0, parts.types];
  if (isUniform && whole.length > 0)
    [firstId, typeBits] = [cellSizeOf[onlyType]! * whole.length, typeBits | (1 << onlyType)];
  else if (!isUniform) {
    const found = compute.zeros('int32', 1);
    await compute.map(measureWhole, whole.length, { run, ids: whole, sizes: starts, found });
    firstId = await scanTotal(compute, starts.slice(0, whole.length + 1));
    typeBits |= (await found.read())[0];
  }

  const distinctTypes = Object.values(CellType).filter((type) => type < 32 && (typeBits >> type) & 1);
  const isMixed = distinctTypes.length > 1;
  const connectivity = compute.allocate('uint32', firstId + counts.totals[ROW.ids]);
  const types = isMixed ? compute.allocate('uint8', count) : undefined;
  const offsets = isMixed || !isUniform ? starts : undefined;
  await compute.map(copyWhole, whole.length, { run, numbering, ids: whole, isUniform, connectivity, offsets, types });

  const firstAround = counts.totals[ROW.centres] + 1;
  const centres: Column<'uint32'> = compute.zeros('uint32', firstAround + counts.totals[ROW.centreIds]);
  const own = { offsets: offsets?.slice(whole.length), types: types?.slice(whole.length) };
  await compute.map(writePieces, cut.rows.length, {
    cut,
    numbering,
    onEdges,
    firstId,
    connectivity,
    centres,
    firstAround,
    ...own,
  });
  if (isMixed) await compute.map(storeOne, 1, { values: starts.slice(count), value: connectivity.length });

  const [type = CellType.empty] = distinctTypes;
  return {
    cells: isMixed
      ? { count, connectivity, offsets: starts.as('uint32') }
      : { count, connectivity, size: cellSizeOf[type] ?? 1 },
    types: types ?? type,
    distinctTypes,
    around: {
      count: firstAround - 1,
      offsets: centres.slice(0, firstAround),
      connectivity: centres.slice(firstAround),
    },
  };
}
