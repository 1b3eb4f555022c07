import { gyroid } from 'isoflux';
import { expect, test } from 'vitest';
import { reference } from '../io/support.ts';
import { temporaryFolder } from '../support/index.ts';
import { isoflux } from './command.ts';

test('the Python client runs filters on NumPy, xarray and PyVista data', async () => {
  const folder = temporaryFolder();
  await isoflux(folder, ['install', '--python', '--prefix', folder]);
  const volume = await gyroid({ size: 24, k: 1 });
  const seen = await reference(
    'vtk_reference',
    folder,
    `
    sys.path.insert(0, '.')
    import isoflux, pyvista, xarray
    from pyvista import examples
    cube = np.array(input, 'f4').reshape(24, 24, 24)
    engine = isoflux.default_engine()
    def sent(call):
        before = engine.bytes_sent
        call()
        return engine.bytes_sent - before > cube.nbytes

    surface = isoflux.contour(isoflux.volume(cube, (-3, -3, -3), [6 / 23] * 3), 0.1)
    output = dict(type=type(surface).__name__, points=surface.points.ravel(), normals=surface.point_data.active_normals.shape)
    output['sent'] = [sent(lambda: isoflux.contour(cube, value)) for value in (0, 0.5)]
    cube[0, 0, 0] = 9
    output['sent'].append(sent(lambda: output.update(max=isoflux.stats(cube)['max'])))

    levels = xarray.DataArray(np.arange(24.0).reshape(2, 3, 4), dict(lon=[0, 10], lev=[3, 2, 1], lat=[1, 2, 4, 8]), name='t')
    grid = isoflux.cast(levels, 'float32')
    output['xarray'] = [type(grid).__name__, grid.x, grid.y, grid.z, grid['t'][:3]]

    meshes = [pyvista.Sphere(), examples.cells.Polyhedron() + examples.cells.Wedge(), pyvista.ImageData(dimensions=(3, 2, 2)).cast_to_structured_grid()]
    meshes[1].point_data['name'] = ['a b'] * meshes[1].n_points
    for mesh in meshes: mesh.cell_data['id'] = np.arange(mesh.n_cells, dtype='i2')
    output['meshes'] = [[describe(isoflux.mark(mesh, 'id', units='m')), describe(mesh)] for mesh in meshes]
    output['blocks'] = isoflux.outline(pyvista.MultiBlock(dict(a=meshes[0], b=meshes[2]))).keys()
    output['sampled'] = isoflux.sample(cube, pyvista.PolyData([[1.0, 0, 0]]))['values'] - cube[0, 0, 1]

    try: isoflux.contour(cube, 1, feild='x')
    except isoflux.IsofluxError as error: output['error'] = str(error)
    engine._process.kill(); engine._process.wait()
    output['restarted'] = isoflux.threshold(cube, [8, 10], corners='any').n_cells
    `,
    await volume.values(),
  );
  const expected = await volume.contour(0.1);
  expect(seen).toMatchObject({
    type: 'PolyData',
    points: [...(await expected.points())],
    normals: [expected.pointCount, 3],
    sent: [true, false, true],
    max: 9,
    xarray: ['RectilinearGrid', [0, 10], [1, 2, 4, 8], [3, 2, 1], [0, 12, 1]],
    blocks: ['a', 'b'],
    sampled: [0],
    error: expect.stringContaining("no parameter 'feild'"),
    restarted: 1,
  });
  for (const [ours, theirs] of seen.meshes) expect(ours).toEqual(theirs);
});
