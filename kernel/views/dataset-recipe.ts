import { leavesOf, type Data } from '../../filters/data/data.ts';
import { notesOf } from '../../filters/data/describe.ts';
import { cellCountOf, pointCountOf, type ImageGrid, type PolyGrid } from '../../filters/data/grids.ts';
import { isSource } from '../../filters/graph/parameters.ts';
import type { Dataset, Pipeline } from '../../filters/index.ts';
import { borrow, type RunOptions } from '../../filters/internal.ts';
import { viewRules, type ViewOptions } from '../../filters/scene/options.ts';
import {
  cross,
  dot,
  pictureMesh,
  triple,
  type Appearance,
  type Mesh,
  type Part,
  type Triple,
} from '../../filters/scene/scene.ts';
import { counted } from '../display/text.ts';
import type { Projection } from '../wire/view.ts';
import { coarsen, facetCountOf } from './coarsen.ts';
import { coloringOf, fieldToShow, type Coloring } from './coloring.ts';
import { Recipe, type BuildOptions, type Built } from './figure.ts';
import { meshOf, outlineOf } from './mesh.ts';
import { hitOn, valuesAt, type Picked } from './pick.ts';
import { curveOf, latticeOf, rasterOf, sampleAt } from './raster.ts';

/** In triangles or polygons, for all the blocks of a layer together. */
const MOST_WHILE_MOVING = 1_000_000;
const MOST_AT_REST = 8_000_000;

/** A layer that draws a dataset of any kind. */
export class DatasetRecipe extends Recipe<ViewOptions> {
  readonly source: Dataset | Pipeline;
  #surface: Pipeline | undefined;

  constructor(source: Dataset | Pipeline, options: object, pane: number) {
    if (!isSource(source)) {
      const advice = (source as unknown) instanceof Promise ? ' This is a promise: await it first.' : '';
      throw new TypeError(`view takes a Dataset or a Pipeline.${advice}`);
    }
    super('view', source, viewRules, options, pane);
    this.source = source;
    const { color, colorBy, colormap, range, log, categorical } = this.options;
    if (color !== undefined && (colorBy ?? colormap ?? range ?? log ?? categorical) !== undefined) {
      throw new TypeError("view takes either 'color', or 'colorBy' with the options of its colour map.");
    }
  }

  build(run: BuildOptions): Promise<Built> {
    const { options } = this;
    return this.#borrow(options, run, async (drawn, whole) => {
      const notes = pointCountOf(drawn.grid) > 0 ? [] : ['The result is empty.', ...notesOf(whole)];
      const caption = captionOf(whole);
      if (pointCountOf(drawn.grid) === 0) return { parts: [], caption, notes };
      if (options.style === 'outline') {
        return { parts: [outlinePart(drawn, options)], caption: 'outline', notes };
      }

      const held = run.held?.parts.find((part) => part.appearance.legend)?.appearance.legend;
      const coloring = await coloringOf(drawn, options, held);
      const built = isImage(drawn)
        ? imagePart(drawn, options, coloring!)
        : await meshParts(drawn, options, coloring, run);
      return { ...built, caption, axisUnits: whole.axisUnits, provisional: built.provisional || held !== undefined };
    });
  }

  override async pick(x: number, y: number, projection: Projection): Promise<Picked | undefined> {
    const { options } = this;
    if (options.style === 'outline') return undefined;
    return this.#borrow(options, {}, async (drawn) => {
      if (isImage(drawn)) {
        if (isVolume(drawn.grid)) return undefined;
        const picture = pictureMesh({ ...latticeOf(drawn.grid, false), shades: new Uint8Array() });
        const hit = hitOn(picture, x, y, projection);
        return hit && { ...hit, rows: await valuesAt(drawn, sampleAt(drawn.grid, hit.position)) };
      }
      let nearest: Picked | undefined;
      for (const leaf of leavesOf(drawn) as Data<PolyGrid>[]) {
        const { mesh, cellIds } = await meshOf(leaf, options.style === 'points');
        const hit = hitOn(mesh, x, y, projection);
        if (!hit || hit.depth >= (nearest?.depth ?? Infinity)) continue;
        nearest = { ...hit, rows: await valuesAt(leaf, { point: hit.point, cell: cellIds()[hit.cell] }) };
      }
      return nearest;
    });
  }

  /** Lends what is drawn of the source: an image, polydata, or blocks of polydata. An outline takes any kind. */
  #borrow<T>(options: ViewOptions, run: RunOptions, use: (drawn: Data, whole: Data) => Promise<T>): Promise<T> {
    return borrow(this.source, { ...run, exterior: true }, (data) => {
      if (options.style === 'outline' || drawsAsRaster(data, options)) return use(data, data);
      if (options.style === 'volume') {
        throw new TypeError("The style 'volume' needs a 3D image with a field, and takes a colour map, not 'color'.");
      }
      if (leavesOf(data).every((leaf) => leaf.grid.kind === 'polydata')) return use(data, data);
      return borrow((this.#surface ??= this.source.surface()), run, (surface) => use(surface, data));
    });
  }
}

const isImage = (data: Data): data is Data<ImageGrid> => data.grid.kind === 'image';
const isVolume = (grid: ImageGrid) => grid.dimensions.every((count) => count > 1);

function drawsAsRaster(data: Data, options: ViewOptions): boolean {
  if (!isImage(data) || options.edges || !fieldToShow(data, options)) return false;
  const { dimensions } = data.grid;
  if (isVolume(data.grid)) return (options.style ?? 'volume') === 'volume';
  return (options.style ?? 'surface') === 'surface' && dimensions.filter((count) => count > 1).length === 2;
}

function appearanceOf(options: ViewOptions, coloring?: Coloring): Appearance {
  const {
    style,
    color,
    opacity,
    edges = false,
    lineWidth = edges || style === 'wireframe' ? 1 : 1.5,
    pointSize = 4,
  } = options;
  return {
    style: style === 'wireframe' || style === 'points' ? style : 'surface',
    color,
    legend: coloring?.legend,
    opacity: typeof opacity === 'number' ? opacity : 1,
    edges,
    lineWidth,
    pointSize,
    lit: true,
  };
}

type Parts = Omit<Built, 'caption'>;

const outlinePart = (data: Data, options: ViewOptions = {}): Part => ({
  mesh: outlineOf(data),
  appearance: appearanceOf({ color: '#9aa4af', lineWidth: 1, ...options }),
});

function imagePart(data: Data<ImageGrid>, options: ViewOptions, coloring: Coloring): Parts {
  const { raster, reduced } = rasterOf(data.grid, coloring.of(data)!);
  const curve = isVolume(data.grid) ? curveOf(raster, options.opacity, coloring) : undefined;
  const appearance = { ...appearanceOf(options, coloring), curve, lit: curve !== undefined };
  const size = raster.dimensions.filter((count) => count > 1).join(' × ');
  return {
    // A volume is mostly transparent, so its box shows where it ends.
    parts: [{ raster, appearance }, ...(curve ? [outlinePart(data)] : [])],
    notes: reduced ? [`Reduced to ${size} samples for the browser.`] : [],
  };
}

async function meshParts(
  data: Data,
  options: ViewOptions,
  coloring: Coloring | undefined,
  run: BuildOptions,
): Promise<Parts> {
  if (Array.isArray(options.opacity)) throw new TypeError("Only a volume takes 'opacity' as [value, opacity] pairs.");
  const parts: (Part & { mesh: Mesh })[] = [];
  for (const leaf of leavesOf(data) as Data<PolyGrid>[]) {
    if (leaf.grid.points.count === 0) continue;
    const { mesh, cellIds } = await meshOf(leaf, options.style === 'points');
    const shading = coloring?.of(leaf);
    if (shading?.association === 'point')
      mesh.pointShades = new Float32Array(leaf.grid.points.count).map((_, id) => shading.shade(id));
    else if (shading) mesh.cellShades = Float32Array.from(cellIds(), shading.shade);
    const appearance = shading
      ? appearanceOf(options, coloring)
      : appearanceOf({ color: coloring?.legend.nanColor, ...options });
    parts.push({ mesh, appearance: { ...appearance, lit: !shading || !isFlat(mesh) } });
  }

  const facets = () => parts.reduce((sum, { mesh }) => sum + facetCountOf(mesh), 0);
  const count = facets();
  if (count <= (run.moving ? MOST_WHILE_MOVING : MOST_AT_REST)) return { parts, notes: [] };
  const share = (run.moving ? MOST_WHILE_MOVING / 4 : MOST_AT_REST / 2) / count;
  for (const part of parts) part.mesh = coarsen(part.mesh, share);
  const note = `Reduced to ${counted(facets(), 'triangle')} ${run.moving ? 'while the control moves' : 'for the browser'}.`;
  return { parts, notes: [note], provisional: run.moving };
}

/** Whether the points lie in one plane, as those of a slice do. */
function isFlat({ positions, triangles, polygons }: Mesh): boolean {
  if (!triangles && !polygons) return false;
  const step = 3 * Math.ceil(positions.length / 3 / 500);
  const sample: Triple[] = [];
  for (let at = 0; at < positions.length; at += step)
    sample.push(triple((axis) => positions[at + axis] - positions[axis]));
  const longest = (vectors: Triple[]) =>
    vectors.reduce((best, next) => (dot(next, next) > dot(best, best) ? next : best));
  const across = longest(sample);
  const normal = longest(sample.map((point) => cross(across, point)));
  return sample.every((point) => Math.abs(dot(point, normal)) <= 1e-4 * Math.hypot(...normal) * Math.hypot(...across));
}

function captionOf({ grid, time }: Data): string {
  const cells = cellCountOf(grid);
  const when = time === undefined ? '' : ` at time ${+time.toPrecision(12)}`;
  if ('dimensions' in grid) return `${grid.dimensions.join(' × ')} points${when}`;
  if (cells === 0 || (grid.kind === 'polydata' && grid.vertices?.count === cells))
    return counted(pointCountOf(grid), 'point') + when;
  const all = (list?: { count: number }) => list?.count === cells;
  const poly = grid.kind === 'polydata' ? grid : undefined;
  const noun = all(poly?.polygons) && poly?.polygons?.size === 3 ? 'triangle' : all(poly?.lines) ? 'line' : 'cell';
  return counted(cells, noun) + when;
}
