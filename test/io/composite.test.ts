// Parallel files, multiblocks and series.
import { mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { image, inspect, multiblock, polydata, read, unstructured } from 'isoflux';
import { describe, expect, test } from 'vitest';
import { temporaryFolder } from '../support/index.ts';
import { load, ramp, reference, snapshot, withData, writeParts } from './support.ts';

const heat = (scale) =>
  image({ dimensions: [3, 2, 2], pointData: { heat: Float32Array.from(ramp(12, (at) => scale * at)) } });
const geometryOf = ({ dataset: _d, time: _t, times: _ts, blocks, ...rest }) =>
  blocks ? blocks.map(({ name, data }) => [name, data && geometryOf(data)]) : rest;

async function writeSeries(folder) {
  for (const step of [0, 2, 10]) await heat(step).save(path.join(folder, `run_${step}.vti`));
  const files = [10, 0, 2].map((step) => ({ name: `run_${step}.vti`, time: step / 4 }));
  return writeParts(folder, 'run.vti.series', JSON.stringify({ 'file-series-version': '1.0', files }));
}

describe('series', () => {
  test('numbered files and .series give steps in the order of their times', async () => {
    const folder = temporaryFolder();
    const listed = await writeSeries(folder);
    expect((await read(path.join(folder, 'run_*.vti'))).times).toEqual([0, 2, 10]);
    expect((await read(listed)).times).toEqual([0, 0.5, 2.5]);
    expect((await (await read(listed).atTime(1)).values())[1]).toBe(2);
    expect(await load(listed, { time: 9, stride: 2 })).toMatchObject({
      time: 2.5,
      point: { heat: { values: [0, 20] } },
    });
    await expect(read(listed).save(path.join(folder, 'one.vti'))).rejects.toThrow('.atTime(t)');
  });

  test('a step that changes on disk is read again', async () => {
    const folder = temporaryFolder();
    const series = read(await writeSeries(folder)).atTime(0.5);
    expect((await (await series).values())[1]).toBe(2);
    await heat(7).save(path.join(folder, 'run_2.vti'));
    expect((await (await series).values())[1]).toBe(7);
  });

  test('every step survives .pvd and .vtkhdf, for VTK too, when the mesh changes or is empty', async () => {
    const folder = temporaryFolder();
    const volumes = read(await writeSeries(folder));
    const sources = { volumes, surfaces: volumes.contour(5), cells: volumes.threshold([-1, 21]) };
    for (const [name, source] of Object.entries(sources)) {
      for (const extension of ['pvd', 'vtkhdf']) await source.save(path.join(folder, `${name}.${extension}`));
    }
    const seen = await reference(
      'vtk_reference',
      folder,
      `
      from xml.etree import ElementTree
      from vtkmodules.vtkIOHDF import vtkHDFReader, vtkHDFWriter
      output = {}
      for name in input:
          listed = ElementTree.parse(f'{name}.pvd').iter('DataSet')
          output[f'{name}.pvd'] = [[float(step.get('timestep')), describe(read(step.get('file')))] for step in listed]
          steps = [run(vtkHDFReader(), f'{name}.vtkhdf', dict(Step=step)) for step in range(3)]
          output[f'{name}.vtkhdf'] = [[step.GetTimeValue(), describe(step.GetOutputDataObject(0))] for step in steps]
      writer = vtkHDFWriter()
      source = vtkHDFReader(file_name='volumes.vtkhdf')
      writer.SetInputConnection(source.GetOutputPort())
      run(writer, 'theirs.vtkhdf')
      `,
      Object.keys(sources),
    );
    for (const [file, steps] of Object.entries(seen)) {
      expect(steps.map(([time]) => time)).toEqual([0, 0.5, 2.5]);
      for (const [time, theirs] of steps) {
        const expected = geometryOf(await withData(sources[file.split('.')[0]], snapshot, { time }));
        expect(geometryOf(await load(path.join(folder, file), {}, { time })), file).toEqual(expected);
        expect(geometryOf(theirs), `${file} ${time}`).toEqual(expected);
      }
    }
    expect((await load(path.join(folder, 'theirs.vtkhdf'), { time: 0.5 })).point.heat.values).toEqual(
      ramp(12, (at) => 2 * at),
    );
  });
});

describe('multiblocks', () => {
  test.for(['.vtm', '.vtkhdf'])('names and nesting survive %s, for VTK too', async (extension) => {
    const folder = temporaryFolder();
    const points = Float32Array.from(ramp(12));
    const original = multiblock({
      'zone é': heat(1),
      parts: multiblock({
        wing: polydata({ points, polygons: [[0, 1, 2]] }),
        air: unstructured({ points, cells: [[0, 1, 2, 3]], types: 10 }),
      }),
    });
    await original.save(path.join(folder, `a b${extension}`));
    const expected = geometryOf(await withData(original, snapshot));
    expect(geometryOf(await load(path.join(folder, `a b${extension}`)))).toEqual(expected);
    const script = `
      from vtkmodules.vtkIOHDF import vtkHDFWriter
      data = read('a b' + input)
      output = describe(data)
      write(data, 'theirs' + input, {}, xml.vtkXMLMultiBlockDataWriter() if input == '.vtm' else vtkHDFWriter())
      write(data, 'theirs.vtk')`;
    expect(geometryOf(await reference('vtk_reference', folder, script, extension))).toEqual(expected);
    for (const name of [`theirs${extension}`, 'theirs.vtk'])
      expect(geometryOf(await load(path.join(folder, name))), name).toEqual(expected);
  });
});

test('the pieces of a parallel file behave as one grid', async () => {
  const folder = temporaryFolder();
  const expected = await reference(
    'vtk_reference',
    folder,
    `
    from vtkmodules import vtkIOParallelXML as parallel
    from vtkmodules.vtkFiltersCore import vtkAppendFilter
    from vtkmodules.vtkImagingCore import vtkRTAnalyticSource
    source, cells = vtkRTAnalyticSource(whole_extent=(-3, 3, -2, 2, 0, 4), standard_deviation=0.5), vtkAppendFilter()
    cells.SetInputConnection(source.GetOutputPort())
    for writer, port, name in [(parallel.vtkXMLPImageDataWriter(), source, 'a.pvti'), (parallel.vtkXMLPUnstructuredGridWriter(), cells, 'b.pvtu')]:
        writer.SetInputConnection(port.GetOutputPort())
        run(writer, name, dict(NumberOfPieces=4, EndPiece=3))
    output = describe(read('a.pvti'))
    `,
  );
  const [volume, mesh] = ['a.pvti', 'b.pvtu'].map((name) => path.join(folder, name));
  expect(await load(volume)).toEqual(expected);
  expect((await load(volume, { region: [0, 1, 0, 0, 4, 4] })).point.RTData.values).toEqual(
    expected.point.RTData.values.slice(157, 159),
  );
  expect(await inspect(mesh)).toMatchObject({ cellCount: 96 });
  expect((await read(mesh).surface()).cellCount).toBe(2 * (24 + 24 + 16));

  rmSync(path.join(folder, 'b_2.vtu'));
  await expect(load(mesh)).rejects.toThrow(/b\.pvtu.*b_2\.vtu.*no such file/);
  mkdirSync(path.join(folder, 'b_2.vtu'));
  await expect(load(mesh)).rejects.toThrow('is a folder');
});
