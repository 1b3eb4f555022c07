// Datasets from arrays in memory, which are copied.
import * as build from './data/build.ts';
import type { Data } from './data/data.ts';
import { Scope } from './device/scope.ts';
import { dataNode } from './graph/node.ts';
import { NODE } from './graph/parameters.ts';
import { Dataset } from './pipeline.ts';

function built<Spec>(make: (scope: Scope, spec: Spec) => Data, spec: Spec): Dataset {
  const scope = new Scope();
  try {
    return new Dataset(dataNode(make(scope, spec)));
  } finally {
    scope.release();
  }
}

/**
 * A grid with even spacing.
 *
 * @example
 * image({ dimensions: [2, 2, 2], pointData: { density: Float32Array.of(0, 1, 0, 1, 0, 1, 0, 1) } })
 */
export const image = (spec: build.ImageSpec): Dataset => built(build.buildImage, spec);

/** A grid with its own coordinates along each axis. */
export const rectilinear = (spec: build.RectilinearSpec): Dataset => built(build.buildRectilinear, spec);

/** A structured grid whose points can be anywhere. */
export const curvilinear = (spec: build.CurvilinearSpec): Dataset => built(build.buildCurvilinear, spec);

/** Cells of any of VTK's types. */
export const unstructured = (spec: build.UnstructuredSpec): Dataset => built(build.buildUnstructured, spec);

/** Vertices, lines, polygons and triangle strips. */
export const polydata = (spec: build.PolydataSpec): Dataset => built(build.buildPolydata, spec);

/** Datasets as the blocks of one, by name or in a list. */
export function multiblock(blocks: Readonly<Record<string, Dataset>> | readonly Dataset[]): Dataset {
  const named = Object.entries(blocks as Record<string, Dataset>).map(([name, dataset]) => {
    if (dataset instanceof Dataset) return { name, data: dataset[NODE].data };
    throw new TypeError(`multiblock takes Datasets, and block '${name}' is not one. Await a Pipeline first.`);
  });
  return new Dataset(dataNode({ grid: { kind: 'multiblock', blocks: named }, fields: [] }));
}
