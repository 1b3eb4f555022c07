'use worklets';
import type { Field } from '../data/data.ts';
import { withFields } from '../data/fields.ts';
import { geometryWorkload } from '../extract/extract.ts';
import { indicesWhere, inside, tabulate } from '../extract/lists.ts';
import { dataOn, usedPoints } from '../extract/subset.ts';
import { blockFilter } from '../graph/plugin.ts';
import { halfEdgesOf, isFaulty, kindOfEdge } from './half-edges.ts';
import { asSurface, cornerAt, cornersOf, firstPolygonOf } from './polygons.ts';

/**
 * The edges at which a surface is open, has more than two polygons, or changes its winding. The summary counts them.
 *
 * @example
 * const faults = await skull.checkMesh();
 * const isPrintable = faults.cellCount === 0;
 */
export const checkMesh = blockFilter({
  name: 'checkMesh',
  doc: 'The edges at which a surface is open, has more than two polygons, or changes its winding.',
  parameters: {},
  reach: 'whole',
  workload: geometryWorkload(30),

  async run(given, { compute }) {
    const input = await asSurface(compute, given);
    const corners = await cornersOf(compute, input.grid);
    const edges = await halfEdgesOf(compute, corners);
    const faulty = await indicesWhere(compute, corners.count, (corner) => isFaulty(edges, corner));
    const count = faulty.length;
    const connectivity = await tabulate(compute, 'uint32', [count, 2], (at) => {
      const { point, next } = cornerAt(corners, inside(faulty)[at]);
      return [point, next];
    });
    const first = firstPolygonOf(input.grid);
    const cellIds = await tabulate(
      compute,
      'int32',
      [count],
      (at) => first + cornerAt(corners, inside(faulty)[at]).polygon,
    );
    const kinds = await tabulate(compute, 'int32', [count], (at) => kindOfEdge(edges, inside(faulty)[at]));
    const tally = [0, 0, 0];
    for (const kind of await kinds.read()) tally[kind - 1]++;

    const lines = { count, size: 2, connectivity };
    const { points, pointIds } = await usedPoints(compute, input.grid, [lines]);
    const grid = { kind: 'polydata', points, lines: count > 0 ? lines : undefined } as const;
    const result = await dataOn(compute, input, { grid, pointIds, cellIds });
    const totals = ['OpenEdges', 'NonManifoldEdges', 'FlippedEdges'].map((name, at): Field => ({
      name,
      association: 'dataset',
      components: 1,
      column: compute.copyOf(Int32Array.of(tally[at])),
    }));
    const kindField: Field = {
      name: 'Fault',
      association: 'cell',
      components: 1,
      column: kinds,
      categorical: true,
      role: 'scalars',
    };
    const verdict =
      corners.count === 0
        ? 'There are no polygons.'
        : count === 0
          ? 'The surface is watertight.'
          : 'The surface is not watertight.';
    const notes = [
      `${verdict} Edges: ${tally[0]} open, ${tally[1]} non-manifold, ${tally[2]} between polygons that are wound oppositely.`,
    ];
    return { ...result, fields: withFields(result.fields, kindField, ...totals), notes };
  },
});
