import path from 'node:path';
import { inspect } from 'isoflux';
import { beforeAll, describe, expect, test } from 'vitest';
import { clockOf } from '../../filters/io/cf/calendar.ts';
import { temporaryFolder } from '../support/index.ts';
import { expectNear } from './corpus-checks.ts';
import { load, ramp, reference, writeParts } from './support.ts';

const folder = temporaryFolder();
const open = (name, options, request) => load(path.join(folder, name), options, request);
const write = (name, ...parts) => writeParts(folder, name, ...parts);
const models = ['NETCDF3_CLASSIC', 'NETCDF3_64BIT_OFFSET', 'NETCDF3_64BIT_DATA', 'NETCDF4'];
let expected;

beforeAll(async () => {
  expected = await reference(
    'simulation_files',
    folder,
    `
    import cftime, h5py, itertools, zarr
    output = {}
    cube = np.arange(24).reshape(2, 3, 4)
    ocean = {
        'time': ('time', [59.0, 60], dict(units='days since 2000-01-01', calendar='360_day')),
        'depth': ('depth', [5.0, 20, 100], dict(units='m', positive='down')),
        'lat': ('lat', [10.0, 0, -10], dict(units='degrees_north')),
        'lon': ('lon', [350.0, 355, 0], dict(units='degrees_east')),
        'salt': ('time depth lat lon', np.arange(54, dtype='i2').reshape(2, 3, 3, 3), dict(units='‰ °', scale_factor=np.float32(0.5), add_offset=np.float32(30), _FillValue=28, valid_max=np.int16(52))),
        'mask': ('lon lat depth', np.arange(-27, 0, dtype='i1').reshape(3, 3, 3).T, dict(_Unsigned='true')),
        'height': ('time lat lon', np.arange(18, dtype='f4').reshape(2, 3, 3), dict(missing_value=np.float32(10))),
    }
    for model in input: netcdf(f'{model}.nc', ocean, model)
    netcdf('alone.nc', {'v': ('time y x', np.arange(9, dtype='i1').reshape(3, 1, 3), {})}, input[0])
    netcdf('curved.nc', {
        'XLONG': ('time j i', cube[:1] + 100.0, dict(units='degree_east')),
        'XLAT': ('time j i', -1.0 * cube[:1], dict(units='degree_north')),
        'p': ('p', [900.0, 500], dict(units='hPa')),
        'T': ('time p j i', cube[None] * 1.0, dict(coordinates='XLONG XLAT')),
    })

    random = np.random.default_rng(1)
    output['dates'] = [
        [calendar, units, time, cftime.num2date(time, units, calendar).strftime('%Y-%m-%dT%H:%M:%S')]
        for calendar in ['standard', 'proleptic_gregorian', 'julian', 'noleap', 'all_leap', '360_day']
        for units in ['hours since 1500-02-28 06:00', 'days since 1582-10-01', 'minutes since 1999-12-30T23:00:00Z']
        for time in [3, 4, *random.integers(0, 10**6, 10).tolist()]
    ]

    with h5py.File('plain.h5', 'w', userblock_size=512) as file:
        file.create_dataset('flow/density', data=cube.astype('>f4'), chunks=(1, 2, 2), compression='gzip', shuffle=True)
        file['flow/velocity'] = np.stack([cube, -cube, cube], -1)
        file['half'] = cube.astype('f2')
        file['probe'] = np.arange(5.0)
        file['reynolds'] = 100.0
        file['title'] = 'text'
        file['lost'] = h5py.SoftLink('/nowhere')

    for name, options in dict(f=dict(zarr_format=2, order='F'), big=dict(zarr_format=2, dtype='>i2'), v3=dict(zarr_format=3), shards=dict(zarr_format=3, shards=(2, 4, 4))).items():
        zarr.create_array(f'{name}.zarr', **{'shape': cube.shape, 'chunks': (1, 2, 2), 'dtype': 'i2', **options})[:] = cube
    for version in (2, 3):
        group = zarr.open_group(f'ocean{version}.zarr', mode='w', zarr_format=version)
        for name, (dimensions, values, attributes) in ocean.items():
            values, attributes = np.asarray(values), {key: np.asarray(value).tolist() for key, value in attributes.items()}
            more = dict(dimension_names=dimensions.split()) if version == 3 else dict(fill_value=attributes.pop('_FillValue', None))
            if version == 2: attributes['_ARRAY_DIMENSIONS'] = dimensions.split()
            group.create_array(name, shape=values.shape, dtype=values.dtype, attributes=attributes, **more)[:] = values
    level = dict(path='0', coordinateTransformations=[dict(type='scale', scale=[1, 2, 3]), dict(type='translation', translation=[0, 5, 6])])
    axes = [dict(name='c'), dict(name='y', unit='micrometer'), dict(name='x', unit='micrometer')]
    group = zarr.open_group('ome.zarr', mode='w', attributes=dict(ome=dict(multiscales=[dict(axes=axes, datasets=[level])], omero=dict(channels=[dict(label='a'), dict(label='b')]))))
    group.create_array('0', data=cube)

    np.save('c.npy', cube.astype('>i4')); np.save('f.npy', np.asfortranarray(cube, 'f2')); np.save('bool.npy', cube > 5)
    np.save('complex.npy', np.asfortranarray(cube + 2j)); np.save('vectors.npy', np.stack([cube, -cube], -1))
    np.save('objects.npy', np.array([{}])); np.save('steps.npy', np.arange(40.0).reshape(2, 1, 2, 10))

    output['plot3d'] = []
    for order, real, records, many, rank, blanked in itertools.product(['<', '>', ''], [4, 8], [0, 1], [0, 1], [2, 3], [0, 1]):
        shape = (2, 3, 4)[-rank:]
        blocks = lambda count: [np.arange(1, 1 + count * np.prod(shape)).reshape(count, *shape)] * (1 + many)
        name = f"p{len(output['plot3d'])}"
        plot3d(f'{name}.xyz', blocks(rank), order, real, records, many, np.arange(np.prod(shape)) if blanked else None)
        plot3d(f'{name}.q', blocks(rank + 2), order, real, records, many, conditions=[2, 0, 100, 1])
        output['plot3d'].append(dict(name=name, rank=rank, many=many, blanked=blanked))
    `,
    models,
  );
});

describe('NetCDF, and Zarr as xarray writes it', () => {
  test.for([...models.map((model) => `${model}.nc`), 'ocean2.zarr', 'ocean3.zarr'])('%s', async (name) => {
    const data = await open(name, {}, { time: 60 });
    expect(data).toMatchObject({
      axes: [
        [350, 355, 360],
        [10, 0, -10],
        [5, 20, 100],
      ],
      axisUnits: ['degrees_east', 'degrees_north', 'm'],
      times: [59, 60],
      calendar: '360_day',
    });
    const salt = ramp(27, (at) => (at === 1 || at === 26 ? NaN : 30 + (27 + at) / 2));
    expect(data.point).toMatchObject({
      salt: { units: '‰ °', values: salt },
      mask: { values: ramp(27, (at) => 229 + at) },
    });
    expect(await inspect(path.join(folder, name))).toMatchObject({
      dates: ['2000-02-30T00:00:00', '2000-03-01T00:00:00'],
      notes: [expect.stringContaining('2000-02-30'), expect.stringMatching(/other grids.*height/)],
    });

    const surface = await open(name, { fields: 'height', time: '2000-03-01' });
    expect(surface).toMatchObject({ dimensions: [3, 3, 1], time: 60 });
    expect(surface.point.height.values).toEqual(ramp(9, (at) => (at === 1 ? NaN : 9 + at)));
    await expect(open(name, { fields: ['height', 'salt'] })).rejects.toThrow('different grids');
  });

  test('numbered files that hold several steps each are refused', async () => {
    await expect(open('ocean*.zarr')).rejects.toThrow("'ocean2.zarr' stands for one step, but it holds 2");
  });

  test('a lone record variable has no padding', async () => {
    expect((await open('alone.nc', { time: 2 })).point.v.values).toEqual([6, 7, 8]);
  });

  test('longitudes and latitudes in two dimensions make a curvilinear grid', async () => {
    expect(await open('curved.nc')).toMatchObject({
      axisUnits: ['degrees_east', 'degrees_north', 'hPa'],
      points: ramp(24, (at) => [100 + (at % 12), 0 - (at % 12), at < 12 ? 900 : 500]).flat(),
    });
  });

  test('dates agree with cftime in every calendar', () => {
    for (const [calendar, timeUnits, time, date] of expected.dates) {
      const clock = clockOf({ timeUnits, calendar });
      expect(clock.dateAt(time), `${time} ${timeUnits} ${calendar}`).toBe(date);
      expect(Math.floor(clock.timeAt(date))).toBe(time);
    }
    expect(() => clockOf({ timeUnits: 'days since 2000-1-1', calendar: 'noleap' }).timeAt('2000-02-29')).toThrow(
      'not a date',
    );
  });
});

describe('plain arrays', () => {
  test('HDF5 datasets of one shape are the fields of one image', async () => {
    const data = await open('plain.h5');
    expect(data).toMatchObject({ dimensions: [4, 3, 2], dataset: { reynolds: { values: [100] } } });
    expect(data.point).toMatchObject({
      'flow/density': { type: 'float32', values: ramp(24) },
      'flow/velocity': { components: 3, values: ramp(24).flatMap((at) => [at, 0 - at, at]) },
      half: { values: ramp(24) },
    });
    expect((await open('plain.h5', { fields: 'probe' })).dimensions).toEqual([5, 1, 1]);
  });

  test.for(['f.zarr', 'big.zarr', 'v3.zarr', 'shards.zarr', 'c.npy', 'f.npy'])('%s', async (name) => {
    expect(await open(name)).toMatchObject({ dimensions: [4, 3, 2], point: { values: { values: ramp(24) } } });
    expect((await open(name, { region: [1, 3, 1, 2, 1, 1], stride: [2, 1, 1] })).point.values.values).toEqual([
      17, 19, 21, 23,
    ]);
    expect(await open(name, { axes: 'xyz', spacing: 2, origin: [1, 2, 3] })).toMatchObject({
      dimensions: [2, 3, 4],
      spacing: [2, 2, 2],
      origin: [1, 2, 3],
      point: {
        values: { values: ramp(24, (at) => 12 * (at % 2) + 4 * (Math.floor(at / 2) % 3) + Math.floor(at / 6)) },
      },
    });
  });

  test('OME-Zarr', async () => {
    expect(await open('ome.zarr')).toMatchObject({
      origin: [6, 5, 0],
      spacing: [3, 2, 1],
      point: { a: { values: ramp(12) }, b: { values: ramp(12, (at) => at + 12) } },
    });
  });

  test('.npy with booleans, complex numbers, vectors, steps or objects', async () => {
    expect((await open('bool.npy')).point.values.values).toEqual(ramp(24, (at) => Number(at > 5)));
    expect((await open('complex.npy')).point.values.values).toEqual(ramp(24).flatMap((at) => [at, 2]));
    expect((await open('vectors.npy')).point.values.components).toBe(2);
    expect((await open('steps.npy', { time: 1 })).point.values.values).toEqual(ramp(20, (at) => at + 20));
    await expect(open('objects.npy')).rejects.toThrow('not plain numbers');
  });

  test('raw bricks', async () => {
    write('skull_4x3x2_uint16.raw', Uint16Array.from(ramp(24)));
    expect(await open('skull_4x3x2_uint16.raw')).toMatchObject({
      dimensions: [4, 3, 2],
      point: { values: { values: ramp(24) } },
    });
    write('brick.f', 'head', Buffer.from(Float32Array.from(ramp(8)).buffer).swap32());
    const options = { dimensions: [2, 2, 1], type: 'float32', components: 2, byteOrder: 'big', axes: 'czyx' };
    expect((await open('brick.f', { ...options, offset: 4 })).point.values.values).toEqual([0, 4, 1, 5, 2, 6, 3, 7]);
    await expect(open('brick.f', options)).rejects.toThrow(/36 bytes.*take 32.*'offset'/);
    await expect(open('brick.f', { format: 'raw' })).rejects.toThrow("needs 'dimensions' and 'type'");
  });

  test.for([
    ['nodal', { dimensions: [4, 3, 2], spacing: [4, 6, 12], point: { heat: { values: ramp(24) } } }],
    ['ZONAL', { dimensions: [5, 4, 3], spacing: [3, 4, 6], cell: { heat: { values: ramp(24) } } }],
  ])('BOV, %s', async ([centering, wanted]) => {
    write('heat.values', 'skip', Float64Array.from(ramp(24)));
    const lines = [
      '# comment',
      'TIME: 1.5',
      'DATA_FILE: heat.values',
      'DATA_SIZE: 4 3 2',
      'DATA_FORMAT: DOUBLE',
      'VARIABLE: "heat"',
      'DATA_ENDIAN: LITTLE',
      'CENTERING: '.concat(centering),
      'BRICK_ORIGIN: 1. 2. 3.',
      'BRICK_SIZE: 12. 12. 12.',
      'BYTE_OFFSET: 4',
    ];
    write('heat.bov', lines.join('\r\n'));
    expect(await open('heat.bov')).toMatchObject({ ...wanted, origin: [1, 2, 3], time: 1.5 });
  });
});

describe('PLOT3D', () => {
  test('every layout is recognised, and velocity and pressure follow from the solution', async () => {
    for (const [at, { name, rank, many, blanked }] of expected.plot3d.entries()) {
      const { blocks } = await open(`${name}${at % 3 ? '.xyz' : '.q'}`);
      const { points, point, cell } = blocks.at(-1).data;
      const count = rank === 3 ? 24 : 12;
      const stored = (variable, item) => 1 + variable * count + item;
      const vector = (first, item) => ramp(3, (axis) => (axis < rank ? stored(first + axis, item) : 0));
      const velocities = ramp(count, (item) => vector(1, item).map((value) => value / stored(0, item)));
      const pressures = ramp(
        count,
        (item) => 0.4 * (stored(rank + 1, item) - (stored(0, item) * Math.hypot(...velocities[item]) ** 2) / 2),
      );
      expect(blocks, name).toHaveLength(1 + many);
      expect(points, name).toEqual(ramp(count, (item) => vector(0, item)).flat());
      expect(point.Velocity.role).toBe('vectors');
      expectNear(point.Velocity.values, velocities, name, 1e-6);
      expectNear(point.Pressure.values, pressures, name, 1e-6);
      expect(cell.vtkGhostType?.values, name).toEqual(blanked ? [32, 0, 0, 0, 0, 0] : undefined);
    }
  });

  test("Fortran's commas and repeats", async () => {
    write('list.x', '2, 2, 1\n0.,1.,0.,1.D0\n2*0. 2*1.\n4*5.\n');
    expect((await open('list.x')).blocks[0].data.points).toEqual([0, 0, 5, 1, 0, 5, 0, 1, 5, 1, 1, 5]);
  });
});
