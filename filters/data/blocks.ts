import type { Compute } from '../device/compute.ts';
import { type Data, hold } from './data.ts';
import type { SingleGrid } from './grids.ts';

/** Replaces each dataset within `data`, for a filter that must first see a multiblock whole. */
export async function mapLeavesOf(
  compute: Compute,
  data: Data,
  change: (compute: Compute, leaf: Data<SingleGrid>) => Promise<Data>,
): Promise<Data> {
  if (data.grid.kind === 'multiblock') {
    const blocks = [];
    for (const block of data.grid.blocks)
      blocks.push({ ...block, data: block.data && (await mapLeavesOf(compute, block.data, change)) });
    return { ...data, grid: { kind: 'multiblock', blocks }, notes: undefined };
  }
  const work = compute.child();
  try {
    const made = await change(work, data as Data<SingleGrid>);
    hold(made, compute);
    return made;
  } finally {
    work.release();
  }
}
