// Which method contours which grid.
import type { Data } from '../data/data.ts';
import { chooseField, type FieldChoice, type Needs } from '../data/fields.ts';
import { isStructured, pointCountOf, type SingleGrid, type StructuredGrid } from '../data/grids.ts';
import { scalarsOf } from '../data/scalars.ts';
import type { Compute } from '../device/compute.ts';
import { isVolume } from '../extract/marks.ts';
import { type SimpleGrid, simpleCellsOf } from '../subdivide/irregular.ts';
import type { Cut, CutRequest } from './cut.ts';
import { flyingEdges } from './flying-edges/index.ts';
import { markPoints } from './marching-cubes/classify.ts';
import { marchingCubes } from './marching-cubes/index.ts';
import { gradientNormals } from './normals.ts';

export const METHODS = ['flying-edges', 'marching-cubes'] as const;

export async function cutsAt(
  compute: Compute,
  input: Data<SimpleGrid>,
  request: CutRequest,
  method: (typeof METHODS)[number] = isStructured(input.grid) ? 'flying-edges' : 'marching-cubes',
): Promise<Cut[]> {
  if (method === 'flying-edges' && !isStructured(input.grid))
    throw new TypeError(
      "contour: 'flying-edges' is for structured grids. Leave 'method' out, or use 'marching-cubes'.",
    );
  if (pointCountOf(input.grid) < 2) return [];
  if (method === 'flying-edges') return [await flyingEdges(compute, input as Data<StructuredGrid>, request)];
  const marks = await markPoints(compute, input, request.values, request.value);
  const cuts = await marchingCubes(compute, input, marks, request);
  compute.drop(marks.above, marks.valid);
  if (!request.normals || request.cap || !isVolume(input.grid)) return cuts;
  return [{ ...cuts[0], normals: await gradientNormals(compute, input.grid, request.values, cuts[0].blend!) }];
}

/** The input on cells that have case tables, with the chosen field and its values there. */
export async function onSimpleCells(
  compute: Compute,
  given: Data<SingleGrid>,
  choice: FieldChoice | undefined,
  needs: Needs,
) {
  const before = chooseField(given, choice, needs);
  const guide = await scalarsOf(compute, before);
  const input = await simpleCellsOf(compute, given, needs.owner, guide);
  const chosen = chooseField(input, choice, needs);
  return { input, chosen, values: chosen.field === before.field ? guide : await scalarsOf(compute, chosen) };
}
