// `npm run test:paraview` installs ParaView and runs these.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { image, readColormap, wavelet } from 'isoflux';
import { describe, expect, test } from 'vitest';
import { DatasetRecipe } from '../../kernel/views/dataset-recipe.ts';
import { ADJUSTMENTS } from '../../kernel/views/figure.ts';
import { View } from '../../kernel/views/view.ts';
import { isoflux } from '../cli/command.ts';
import { execute, temporaryFolder } from '../support/index.ts';

/** Runs a script, which leaves its answer in `output`. ParaView reports most errors without failing. */
async function pvpython(folder, script) {
  const source = `import json, runpy\nfrom paraview.simple import *\n${script.replaceAll(/^ {6}/gm, '')}\njson.dump(output, open('output.json', 'w'))`;
  writeFileSync(path.join(folder, 'check.py'), source);
  const { stderr } = await execute(process.env.ISOFLUX_PVPYTHON, ['check.py'], {
    cwd: folder,
    env: { XDG_CONFIG_HOME: folder },
  });
  return { stderr, ...JSON.parse(readFileSync(path.join(folder, 'output.json'), 'utf8')) };
}

describe.skipIf(!process.env.ISOFLUX_PVPYTHON)('ParaView', () => {
  test("the plugin's filters give what Isoflux gives, and an unchanged input is sent once", async () => {
    const folder = temporaryFolder();
    await isoflux(folder, ['install', '--paraview', '--prefix', 'plugins']);
    const seen = await pvpython(
      folder,
      `
      import inspect, sys
      # ParaView 5.11.0 loads no Python plugin without this, which Python 3.11 removed.
      inspect.getargspec = inspect.getfullargspec
      LoadPlugin('plugins/IsofluxFilters.py', ns=globals())
      engine = sys.modules['isoflux'].default_engine()
      def facts(proxy):
          proxy.UpdatePipeline()
          data = servermanager.Fetch(proxy)
          return [data.GetClassName(), data.GetNumberOfCells()]
      source = Wavelet()
      contour = IsofluxContour(Input=source)
      contour.Value = '150'
      output = dict(first=facts(contour), panel=contour.ListProperties())
      before = engine.bytes_sent
      contour.Value, contour.Field = '100, 200', 'RTData'
      output.update(second=facts(contour), sent=engine.bytes_sent - before)
      output['chained'] = facts(Shrink(Input=IsofluxSmooth(Input=contour, Iterations=3)))
      output['cells'] = facts(IsofluxThreshold(Input=source, Range='100, 200', Corners='any'))
      output['image'] = facts(Contour(Input=IsofluxBlur(Input=IsofluxCrop(Input=source, Stride='2'), Sigma='1'), ContourBy='RTData', Isosurfaces=[150]))[1]
      output['sampled'] = facts(IsofluxSample(Input=source, At=Line(Resolution=4)))
      source.WholeExtent = [0, 10, 0, 10, 0, 10]
      output['changed'] = facts(contour)
      output['filters'] = len([name for name in globals() if name.startswith('Isoflux')])`,
    );
    const counts = await Promise.all([
      wavelet().contour(150),
      wavelet().contour([100, 200]),
      wavelet().threshold([100, 200], { corners: 'any' }),
    ]);
    expect(seen).toMatchObject({
      stderr: '',
      first: ['vtkPolyData', counts[0].cellCount],
      second: ['vtkPolyData', counts[1].cellCount],
      chained: ['vtkUnstructuredGrid', counts[1].cellCount],
      cells: ['vtkUnstructuredGrid', counts[2].cellCount],
      sampled: ['vtkPolyData', 1],
      panel: expect.arrayContaining(['Value', 'Field', 'Normals', 'Method']),
    });
    expect(seen.sent).toBeLessThan(1000);
    expect(seen.image).toBeGreaterThan(100);
    expect(seen.changed[1]).toBeLessThan(counts[1].cellCount / 2);
    expect(seen.filters).toBeGreaterThan(30);
  });

  test('it opens what we write, however long the header', async () => {
    const folder = temporaryFolder();
    const counts = [1, 2, 5, 9, 20, 33, 47, 80, 200];
    for (const count of counts) {
      const pointData = Object.fromEntries(
        Array.from({ length: count }, (_, at) => [`é${at}`, new Float32Array(1000).fill(at)]),
      );
      await image({ dimensions: [10, 10, 10], pointData }).save(path.join(folder, `${count}.vti`), {
        compress: count % 2 === 0,
      });
    }
    const script = `output = dict(last=[OpenDataFile(f'{n}.vti').PointData[f'é{n - 1}'].GetRange()[1] + 1 for n in ${JSON.stringify(counts)}])`;
    expect(await pvpython(folder, script)).toEqual({ stderr: '', last: counts });
  });

  test('a saved view is rebuilt with its colours, ranges and camera, wherever it is moved', async () => {
    const [first, folder] = [temporaryFolder(), temporaryFolder()];
    const exported = await pvpython(
      first,
      `colors = GetColorTransferFunction('a')\ncolors.ApplyPreset('Cold and Hot', True)\nExportTransferFunction(colors, GetOpacityTransferFunction('a'), 'mine', 'mine.json')\noutput = {}`,
    );
    expect(exported.stderr).toBe('');
    const name = 'a "b"\\n\'); import os #';
    const labels = image({
      dimensions: [3, 2, 2],
      cellData: { [name]: { values: Uint8Array.of(4, 7), categorical: true } },
    });
    const view = new View(new DatasetRecipe(wavelet().contour(200), { color: 'tomato', opacity: 0.5 }, 0))
      .add(wavelet().slice({ normal: 'z' }), { colormap: 'coolwarm', range: [50, 250], log: true })
      .add(labels, { style: 'surface', edges: true })
      .beside(wavelet(), {
        colormap: await readColormap(path.join(first, 'mine.json')),
        range: [0, 300],
        opacity: [
          [0, 0],
          [300, 0.5],
        ],
      });
    view[ADJUSTMENTS] = { camera: { position: [40, -50, 30], focalPoint: [1, 2, 3], viewUp: [0, 0, 1] } };
    await view.save(path.join(first, 'scène.py'));
    for (const file of ['scène.py', 'scène_data']) renameSync(path.join(first, file), path.join(folder, file));

    const seen = await pvpython(
      folder,
      `
      views = runpy.run_path('scène.py')['views']
      def facts(display):
          colors = display.LookupTable
          if not display.ColorArrayName[1]: return dict(color=[round(255 * part) for part in display.DiffuseColor], opacity=display.Opacity)
          ends = [round(value, 2) for value in colors.RGBPoints[:4] + colors.RGBPoints[-4:]]
          return dict(field=display.ColorArrayName[1], style=str(display.Representation), ends=ends, log=colors.UseLogScale, categories=list(colors.Annotations))
      layers = [facts(display) for view in views for display in view.Representations if hasattr(display, 'ColorArrayName')]
      SaveScreenshot('${process.env.ISOFLUX_PICTURE ?? 'picture.png'}', GetLayoutByName('Isoflux'))
      output = dict(layers=layers, cameras=[list(view.CameraPosition) + list(view.CameraFocalPoint) for view in views])`,
    );
    expect(seen).toMatchObject({
      stderr: '',
      cameras: [0, 1].map(() => [40, -50, 30, 1, 2, 3]),
      layers: [
        { color: [255, 99, 71], opacity: 0.5 },
        { field: 'RTData', ends: [50, 0.23, 0.3, 0.75, 250, 0.71, 0.02, 0.15], log: 1 },
        { field: name, style: "'Surface With Edges'", categories: ['4', '4', '7', '7'] },
        { style: "'Volume'", ends: [0, 0, 1, 1, 300, 1, 1, 0], log: 0 },
      ],
    });
  });
});
