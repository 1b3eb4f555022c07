// Marching cubes as in PISTON (Lo, Sewell and Ahrens, 2012), for cells of every shape: classify the cells, scan, search
// for the cut ones, and generate. Cells then share their vertices through a table of edges.
import { coordinatesOf } from '../../data/coordinates.ts';
import type { Data } from '../../data/data.ts';
import type { Compute } from '../../device/compute.ts';
import { setBitsOf } from '../../device/primitives/compact.ts';
import type { SimpleGrid } from '../../subdivide/irregular.ts';
import type { Cut, CutRequest } from '../cut.ts';
import { handednessOf } from '../handedness.ts';
import { capsOn } from './caps.ts';
import { withRows } from './cases.ts';
import { classifyCells, type Marks, ranksOf, runOf, typesOf, type Wanted } from './classify.ts';
import type { Isovalue } from './edges.ts';
import { generate, surfaceTables } from './pieces.ts';
import { wallsOf } from './walls.ts';

type Request = Isovalue & Pick<CutRequest, 'cap' | 'cellIds'> & Pick<Wanted, 'near'>;

/** One cut for each rank of cell but vertices, which have no edge to cut. */
export async function marchingCubes(
  compute: Compute,
  input: Data<SimpleGrid>,
  marks: Marks,
  request: Request,
): Promise<Cut[]> {
  const run = runOf(input.grid);
  const types = typesOf(input.grid);
  const ranks = ranksOf(types);
  const coordinates = coordinatesOf(compute, input.grid);

  const cuts: Cut[] = [];
  for (const size of ranks.filter((rank) => rank > 0)) {
    const { cut } = await classifyCells(compute, run, marks, {
      rank: ranks.length > 1 ? size : undefined,
      near: request.near,
    });
    const { indices: ids, offsets } = await setBitsOf(compute, cut);
    compute.drop(cut, offsets);
    const cells = { run, table: surfaceTables(types), ids };
    const groups = [
      await withRows(
        compute,
        cells,
        marks.above,
        size === 3 ? await handednessOf(compute, input.grid, coordinates) : undefined,
      ),
    ];
    if (request.cap) groups.push(await capsOn(compute, await wallsOf(compute, input, size), marks));
    cuts.push(await generate(compute, groups, { coordinates, size, cellIds: request.cellIds, field: request }));
  }

  return cuts;
}
