import type { Data } from '../../data/data.ts';
import type { SingleGrid } from '../../data/grids.ts';
import type { Compute } from '../../device/compute.ts';

export async function joinedBlocks(_compute: Compute, data: Data): Promise<Data<SingleGrid>> {
  if (data.grid.kind === 'multiblock') throw new TypeError('Particles need a single grid.');
  return data as Data<SingleGrid>;
}
