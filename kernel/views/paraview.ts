// Writes a view as its data and a script that rebuilds it in ParaView.
import { rgb } from 'd3-color';
import { boundsOf } from '../../filters/data/bounds.ts';
import { columnsIn, type Data } from '../../filters/data/data.ts';
import { borrow } from '../../filters/internal.ts';
import { within } from '../../filters/io/errors.ts';
import { fileSystem } from '../../filters/io/files/file-system.ts';
import { beside, nameOf, withoutExtension } from '../../filters/io/files/paths.ts';
import { Saving } from '../../filters/io/saving.ts';
import { extensions } from '../../filters/io/vtk-xml/names.ts';
import { colormaps, distinctColor } from '../../filters/scene/colormaps.ts';
import { type Appearance, isVolume, type Legend, type Scene, type Settings } from '../../filters/scene/scene.ts';
import type { Adjustments } from '../wire/view.ts';
import { fieldToShow } from './coloring.ts';
import { DatasetRecipe } from './dataset-recipe.ts';
import type { Recipe } from './figure.ts';

/** JSON's strings, numbers and lists are Python's too, so a name never becomes code. */
const literal = (value: unknown): string =>
  typeof value === 'boolean' ? String(Number(value)) : JSON.stringify(value);

const assign = (owner: string, properties: Record<string, unknown>): string[] =>
  Object.entries(properties).flatMap(([name, value]) =>
    value === undefined ? [] : `${owner}.${name} = ${literal(value)}`,
  );

function colorOf(css: string): number[] {
  const { r, g, b } = rgb(css.includes(',') ? css : css.trim().replaceAll(/\s+/g, ','));
  if (Number.isNaN(r)) throw new Error(`Give the colour '${css}' by its name or as #rrggbb.`);
  return [r / 255, g / 255, b / 255];
}

function colorLines(
  { colormap, range: [low, high], log, nanColor, categories, title }: Legend,
  curve: Appearance['curve'],
): string[] {
  const end = high > low ? high : low + 1;
  const valueAt = (shade: number): number => (log ? low * (end / low) ** shade : low + shade * (end - low));
  const lines =
    typeof colormap === 'string'
      ? [`colors.ApplyPreset(${literal(colormaps[colormap])}, True)`]
      : assign('colors', { RGBPoints: colormap.RGBPoints, ColorSpace: colormap.ColorSpace });
  lines.push(`colors.RescaleTransferFunction(${low}, ${end})`);
  if (log) lines.push('colors.MapControlPointsToLogSpace()');
  const listed = categories && {
    InterpretValuesAsCategories: true,
    Annotations: categories.flatMap((name) => [name, name]),
    IndexedColors: categories.flatMap((_, index) => colorOf(distinctColor(index))),
  };
  const opacityAt = (shade: number): number =>
    categories
      ? Number(categories[Math.min(Math.floor(shade * categories.length), categories.length - 1)])
      : valueAt(shade);
  return [
    ...lines,
    ...assign('colors', {
      UseLogScale: log,
      NanColor: colorOf(nanColor),
      AutomaticRescaleRangeMode: 'Never',
      ...listed,
    }),
    ...assign('display.ScalarOpacityFunction', {
      Points: curve?.flatMap(([shade, opacity]) => [opacityAt(shade), opacity, 0.5, 0]),
    }),
    'display.SetScalarBarVisibility(view, True)',
    ...assign('GetScalarBar(colors, view)', { Title: title, ComponentTitle: '' }),
  ];
}

function layerLines(
  recipe: DatasetRecipe,
  data: Data,
  scene: Scene,
  index: number,
  adjustments: Adjustments,
): string[] {
  const [part] = scene.layers[index].parts;
  if (!part) return [];
  const { options } = recipe;
  const {
    style,
    color = distinctColor(index),
    legend,
    opacity,
    edges,
    lineWidth,
    pointSize,
    lit,
    curve,
  } = part.appearance;
  const drawn = { surface: edges ? 'Surface With Edges' : 'Surface', wireframe: 'Wireframe', points: 'Points' }[style];
  const representation = options.style === 'outline' ? 'Outline' : isVolume(part) ? 'Volume' : drawn;
  const chosen = legend && fieldToShow(data, options);
  const field = chosen && [chosen.field.association === 'cell' ? 'CELLS' : 'POINTS', chosen.field.name];
  const { exaggeration } = scene.settings;
  return [
    ...(chosen && field
      ? [
          `ColorBy(display, ${literal(field)}, separate=True)`,
          'colors = display.LookupTable',
          ...assign(
            'colors',
            typeof chosen.component === 'number' ? { VectorMode: 'Component', VectorComponent: chosen.component } : {},
          ),
          ...colorLines(legend, adjustments.curves?.[index] ?? curve),
          ...assign('display', { MapScalars: true, ...(!lit && { Ambient: 1, Diffuse: 0 }) }),
        ]
      : assign('display', {
          ColorArrayName: ['POINTS', ''],
          DiffuseColor: colorOf(color),
          AmbientColor: colorOf(color),
        })),
    `display.SetRepresentationType(${literal(representation)})`,
    ...assign('display', {
      Opacity: opacity,
      LineWidth: lineWidth,
      PointSize: pointSize,
      Scale: exaggeration && [1, 1, exaggeration],
    }),
  ];
}

function cameraLines(
  { camera = 'auto', exaggeration = 1 }: Settings,
  { camera: pose }: Adjustments,
  flatAxis: number,
): string[] {
  if (pose) {
    const [position, focalPoint] = [pose.position, pose.focalPoint].map(([x, y, z]) => [x, y, z * exaggeration]);
    const distance = Math.hypot(...position.map((value, axis) => value - focalPoint[axis]));
    const CameraParallelScale = distance * Math.tan(Math.PI / 12);
    return assign('view', {
      CameraPosition: position,
      CameraFocalPoint: focalPoint,
      CameraViewUp: pose.viewUp,
      CameraParallelScale,
    });
  }
  const side = camera === 'auto' ? (['+x', '-y', '+z'][flatAxis] ?? 'iso') : camera;
  const CameraPosition =
    side === 'iso'
      ? [0.55, -0.75, 0.45]
      : ['x', 'y', 'z'].map((axis) => (axis === side[1] ? Number(`${side[0]}1`) : 0));
  return [
    ...assign('view', {
      CameraPosition,
      CameraFocalPoint: [0, 0, 0],
      CameraViewUp: side[1] === 'z' ? [0, 1, 0] : [0, 0, 1],
    }),
    'ResetCamera(view)',
  ];
}

export function saveForParaView(
  path: string,
  recipes: readonly Recipe[],
  scene: Scene,
  adjustments: Adjustments,
): Promise<void> {
  return within(`Cannot save '${path}'`, undefined, async () => {
    if (!recipes.every((recipe) => recipe instanceof DatasetRecipe))
      throw new Error('Only a view of datasets can be rebuilt in ParaView.');
    const folder = `${nameOf(withoutExtension(path))}_data`;
    const settings = {
      ...scene.settings,
      parallel: adjustments.parallel ?? scene.settings.parallel,
      axes: adjustments.axes ?? scene.settings.axes,
    };
    const lines = [
      '# Written by Isoflux, format 1. Run it with `paraview --script` or pvpython.',
      'import inspect',
      'import os',
      'from paraview.simple import *',
      '',
      `folder = os.path.join(os.path.dirname(os.path.abspath(inspect.currentframe().f_code.co_filename)), ${literal(folder)})`,
      'layout = CreateLayout("Isoflux")',
      'views = []',
    ];
    const saving = new Saving(await fileSystem(), { borrow: (_, use) => borrow(recipes[0].source, {}, use) }, {});
    await saving.transact(async () => {
      saving.makeFolder(beside(path, folder));
      const flatAxes = new Set<number>();
      for (const [index, recipe] of recipes.entries()) {
        if (recipe.pane !== recipes[index - 1]?.pane) lines.push('', ...paneLines(settings, recipe.pane));
        await borrow(recipe.source, {}, async (data) => {
          const { kind } = data.grid;
          const name = `layer${index}${kind === 'multiblock' ? '.vtm' : extensions[kind]}`;
          const { write } = await (kind === 'multiblock'
            ? import('../../filters/io/vtk-xml/write-composite.ts')
            : import('../../filters/io/vtk-xml/write.ts'));
          for (const { storage } of columnsIn(data)) await storage.moveToHost();
          await write(beside(path, `${folder}/${name}`), data, saving);
          const bounds = boundsOf(data.grid);
          flatAxes.add([0, 1, 2].findLast((axis) => bounds[2 * axis] === bounds[2 * axis + 1]) ?? -1);
          lines.push(
            '',
            `display = Show(OpenDataFile(os.path.join(folder, ${literal(name)})), view)`,
            ...layerLines(recipe, data, scene, index, adjustments),
          );
        });
      }
      const camera = cameraLines(settings, adjustments, flatAxes.size === 1 ? [...flatAxes][0] : -1);
      lines.push('', 'for view in views:', ...['Render(view)', ...camera].map((line) => `    ${line}`));
      lines.push(
        'for at, view in enumerate(views[1:]):',
        '    AddCameraLink(views[0], view, f"isoflux{at}")',
        'RenderAllViews()',
        '',
      );
      await saving.write(path, [lines.join('\n')]);
    });
  });
}

function paneLines({ theme, parallel = false, axes = false }: Settings, pane: number): string[] {
  const [Background, ink] =
    theme === 'dark' ? [colorOf('#111'), colorOf('white')] : [colorOf('white'), colorOf('black')];
  return [
    'view = CreateView("RenderView")',
    `AssignViewToLayout(view, layout, ${pane === 0 ? 0 : 'layout.SplitViewHorizontal(views[-1], 0.5) + 1'})`,
    'views.append(view)',
    ...assign('view', {
      UseColorPaletteForBackground: false,
      Background,
      OrientationAxesLabelColor: ink,
      CameraViewAngle: 30,
      CameraParallelProjection: parallel,
    }),
    ...assign('view.AxesGrid', { Visibility: axes }),
    ...assign('GetSettingsProxy("ColorPalette")', { Text: ink, Foreground: ink }),
  ];
}
