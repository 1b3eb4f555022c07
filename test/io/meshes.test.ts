import { readFileSync } from 'node:fs';
import path from 'node:path';
import { image, multiblock, polydata, read } from 'isoflux';
import { describe, expect, test } from 'vitest';
import { temporaryFolder } from '../support/index.ts';
import { load, ramp, reference, snapshot, withData, writeParts } from './support.ts';

/** A concave polygon of area 3 that faces down, and a strip of area 1 that faces up. */
const shape = (offset = 0, more = {}) =>
  polydata({
    points: (offset ? Float64Array : Float32Array).from(
      [2, 0, 0, 0, 0, 0, 0, 2, 0, 1, 2, 0, 1, 1, 0, 2, 1, 0, 0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1],
      (value) => value + offset,
    ),
    polygons: [[0, 1, 2, 3, 4, 5]],
    strips: [[6, 7, 8, 9]],
    ...more,
  });

const pointData = {
  Normals: { values: Float32Array.from(ramp(30, (at) => Number(at % 3 === 2))), components: 3, role: 'normals' },
  RGB: { values: Uint8Array.from(ramp(30, (at) => 8 * at)), components: 3 },
  'wall stress': { values: Float64Array.from(ramp(20, (at) => at / 3)), components: 2 },
};

describe('surfaces', () => {
  test('VTK reads our STL, PLY and glTF with the same area, facing and place', async () => {
    const folder = temporaryFolder();
    const cases = [['a.stl'], ['b.stl', { ascii: true }], ['c.ply'], ['d.ply', { ascii: true }], ['e.glb'], ['f.gltf']];
    for (const [name, options] of cases) await shape(0, { pointData }).save(path.join(folder, name), options);
    await multiblock({ near: shape(), far: shape(6e6 + 0.25) }).save(path.join(folder, 'g.glb'));
    const seen = await reference(
      'vtk_reference',
      folder,
      `
      from vtkmodules.vtkIOGeometry import vtkGLTFReader, vtkSTLReader
      from vtkmodules.vtkIOPLY import vtkPLYReader
      def facing(mesh):
          points = vtk_to_numpy(mesh.GetPoints().GetData()).astype(float)
          fans = [points[ids] - points[ids[0]] for ids in lists(mesh.GetPolys())]
          areas = [np.cross(fan[:-1], fan[1:]).sum(0)[2] / 2 for fan in fans]
          return [sum(a for a in areas if a < 0), sum(a for a in areas if a > 0), mesh.GetPointData().GetNormals() is not None]
      def meshes(data):
          if not data.IsA('vtkMultiBlockDataSet'): return [data]
          return [mesh for at in range(data.GetNumberOfBlocks()) if data.GetBlock(at) for mesh in meshes(data.GetBlock(at))]
      readers = dict(stl=vtkSTLReader, ply=vtkPLYReader, glb=vtkGLTFReader, gltf=vtkGLTFReader)
      output = [[facing(mesh) for mesh in meshes(read(name, readers[name[2:]]()))] for name in input]
      `,
      [...cases.map(([name]) => name), 'g.glb'],
    );
    expect(seen.slice(0, -1)).toEqual(cases.map(([name]) => [[-3, 1, !name.endsWith('stl')]]));
    expect(seen.at(-1)).toEqual(ramp(2, () => [-3, 1, false]));
    const bytes = readFileSync(path.join(folder, 'g.glb'));
    const { nodes } = JSON.parse(bytes.subarray(20, 20 + bytes.readUInt32LE(12)).toString());
    expect(nodes[1]).toMatchObject({ name: 'far', translation: [6e6 + 1.25, 6e6 + 1.25, 6e6 + 0.75] });
  });

  test("we read VTK's STL, PLY and OBJ as it does", async () => {
    const folder = temporaryFolder();
    const seen = await reference(
      'vtk_reference',
      folder,
      `
      from vtkmodules import vtkIOGeometry as geometry, vtkIOPLY as ply
      from vtkmodules.vtkFiltersSources import vtkSphereSource
      sphere = vtkSphereSource(radius=4)()
      output = {}
      for name, settings in {'a.stl': dict(FileType=1), 'b.stl': dict(FileType=2), 'c.ply': dict(FileType=1), 'd.ply': dict(DataByteOrder=0), 'e.ply': dict(DataByteOrder=1), 'f.obj': {}}.items():
          module, kind = ply if name.endswith('ply') else geometry, name[2:].upper()
          write(sphere, name, settings, getattr(module, f'vtk{kind}Writer')())
          output[name] = describe(read(name, getattr(module, f'vtk{kind}Reader')()))
      `,
    );
    for (const [name, wanted] of Object.entries(seen)) {
      const { points, polygons, point } = await load(path.join(folder, name));
      expect([points.map(Math.fround), polygons], name).toEqual([wanted.points.map(Math.fround), wanted.polygons]);
      expect(point.Normals?.values, name).toEqual(wanted.point.Normals?.values);
    }
  });

  test.for([false, true])('PLY keeps lines, fields and float64 positions (ascii: %s)', async (ascii) => {
    const file = path.join(temporaryFolder(), 'a.ply');
    const original = shape(6e6 + 0.001, { lines: [[0, 1, 2]], pointData, cellData: { id: Int16Array.of(7, 8, -9) } });
    await original.save(file, { ascii });
    const { points, point } = await withData(original, snapshot);
    expect(await load(file)).toMatchObject({
      points,
      point,
      lines: [
        [0, 1],
        [1, 2],
      ],
      polygons: [
        [0, 1, 2, 3, 4, 5],
        [6, 7, 8],
        [8, 7, 9],
      ],
      cell: { id: { type: 'int16', values: [0, 0, 8, -9, -9] } },
    });
  });

  test('STL refuses what it would lose', async () => {
    const file = path.join(temporaryFolder(), 'a.stl');
    await expect(shape(6e6 + 0.1).save(file)).rejects.toThrow('ascii: true');
    await expect(shape(0, { lines: [[0, 1]] }).save(file)).rejects.toThrow('only triangles');
    await expect(image({ dimensions: [2, 2, 2] }).save(file)).rejects.toThrow('.surface()');
    await shape(6e6 + 0.1).save(file, { ascii: true });
    expect((await read(file)).bounds.slice(0, 2)).toEqual([6e6 + 0.1, 6e6 + 0.1 + 2]);
  });

  test('a binary STL may start with "solid"', async () => {
    const facet = Float32Array.of(0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    const file = writeParts(temporaryFolder(), 'A.STL', 'solid part'.padEnd(80), Uint32Array.of(1), facet, '  ');
    expect(await load(file)).toMatchObject({ points: [...facet.subarray(3)], polygons: [[0, 1, 2]] });
  });

  test('OBJ with relative indices, groups, seams and continued lines', async () => {
    const lines = [
      '# cube',
      'mtllib a.mtl',
      'v 0 0 0',
      'v 1 0 0 # right',
      'v 1 1 0',
      'v\t0 1 0',
      'vt 0 0',
      'vt 1 1',
      'vn 0 0 1',
      'g left half',
      'f 1/1/1 2/1/1 \\',
      '3/1/1',
      'g right',
      'f -4/2/-1 -2//1 -1//1',
      'l 1 2 3',
    ];
    const file = writeParts(temporaryFolder(), 'a.obj', lines.join('\r\n'));
    expect(await load(file)).toMatchObject({
      lines: [[0, 1, 2]],
      polygons: [
        [0, 1, 2],
        [0, 2, 3],
      ],
      point: { Normals: { values: ramp(12, (at) => Number(at % 3 === 2)) } },
      cell: { group: { values: [1, 0, 1] } },
      dataset: { groupNames: { values: ['left half', 'right'] } },
    });
    expect(String(await read(file))).toContain('TCoords are left out');
  });
});
