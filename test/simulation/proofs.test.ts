import { configure, models, seeds, simulate } from 'isoflux';
import { expect, test } from 'vitest';
import { onEachDevice } from '../support/devices.ts';
import { farthest, total, valuesOf, withReference } from './support.ts';

const REACT = `
u, v = (np.reshape(values, input['grid'][::-1]) for values in input['start'])
for _ in range(input['steps']):
    u, v = globals()[input['rule']](u, v, **input['parameters'])
output = [u.ravel().tolist(), v.ravel().tolist()]`;

async function expectAgreement(rule, model, steps, tolerance) {
  const sim = await simulate({ ...model, stepsPerFrame: 77 });
  const read = async () => [[...(await valuesOf(sim, 'u'))], [...(await valuesOf(sim, 'v'))]];
  const start = await read();
  const parameters = Object.fromEntries(Object.entries(sim.parameters).map(([name, { value }]) => [name, value]));
  const expected = await withReference(REACT, { rule, grid: model.grid, start, steps, parameters });
  await sim.run(steps);
  const ours = await read();
  for (const field of [0, 1]) expect(farthest(ours[field], expected[field])).toBeLessThan(tolerance);
  expect(farthest(ours[0], start[0])).toBeGreaterThan(1000 * tolerance);
}

/** Off the middle, so that it crosses the walls. */
const corner = { u: (x, y, z) => (x + y + z < 14 ? 0.5 : 1), v: (x, y, z) => (x + y + z < 14 ? 0.25 : 0) };

onEachDevice((device) => {
  test.each([[[45, 19]], [[14, 9, 11]], [[30, 15, 5]]])('Gray-Scott on %j agrees with float64', (grid) =>
    expectAgreement('gray_scott', models.grayScott({ grid, fields: corner }), 300, 2e-5),
  );

  test('walls, a mask, uneven spacing and far neighbours agree with float64', async () => {
    const sim = await simulate({
      grid: { dimensions: [43, 13], spacing: [1, 2], origin: [-3, 5] },
      fields: { a: (x, y) => 0.01 * x * y, b: (x, y) => (x > 9 ? 0.1 * y : 0) },
      walls: { x: [{ fixed: { a: 2 } }, { fixed: { a: -1 } }], y: 'noFlux', mask: { fixed: { b: 3 } } },
      mask: (x, y) => Math.hypot(x - 30, y - 15) > 4.5,
      step: ({ a, b }, _, { laplacian, at, x }) => ({
        a: a + 0.2 * laplacian.a + 0.01 * (at(0, -2).b - at(2, 0).b),
        b: b + 0.1 * laplacian.b + 0.001 * x,
      }),
    });
    await sim.run(47);
    const expected = await withReference(`
y, x = np.meshgrid(5. + 2 * np.arange(13), np.arange(43) - 3., indexing='ij')
a, b, mask = 0.01 * x * y, np.where(x > 9, 0.1 * y, 0), np.hypot(x - 30, y - 15) > 4.5
for _ in range(47):
    far = shifted(b, 0, -2, 'noFlux', mask, 3) - shifted(b, 1, 2, 'noFlux', mask, 3)
    a, b = (np.where(mask, a + 0.2 * laplacian(a, [(2, -1), 'noFlux'], (1, 2), mask=mask) + 0.01 * far, a),
            np.where(mask, b + 0.1 * laplacian(b, ['noFlux'] * 2, (1, 2), mask=mask, masked=3) + 0.001 * x, b))
output = [a.ravel().tolist(), b.ravel().tolist()]`);
    expect(farthest(await valuesOf(sim, 'a'), expected[0])).toBeLessThan(1e-5);
    expect(farthest(await valuesOf(sim, 'b'), expected[1])).toBeLessThan(1e-5);
    expect((await sim.state).device).toBe(device);
  });

  test('steps give the same bits however they are grouped', async () => {
    const [one, other] = [1, 50].map((stepsPerFrame) =>
      simulate(models.grayScott({ grid: [45, 19], fields: corner, stepsPerFrame })),
    );
    for (const sim of [await one, await other]) await sim.run(61);
    expect(await valuesOf(await one, 'v')).toEqual(await valuesOf(await other, 'v'));
  });

  test('lattice-Boltzmann gives Poiseuille flow, which carries particles', async () => {
    const [height, viscosity, force] = [12, 0.14, 1e-5];
    const sim = await simulate(models.latticeBoltzmann({ grid: [8, height], parameters: { viscosity, force } }));
    await sim.run(1000);
    // The walls are half a cell outside the first and last rows.
    const exact = (y) => (force / (2 * viscosity)) * (y + 0.5) * (height - 0.5 - y);
    const expected = Array.from({ length: 8 * height }, (_, id) => [exact(id >> 3), 0, 0]).flat();
    expect(farthest(await valuesOf(sim, 'velocity'), expected)).toBeLessThan(2e-3 * exact(5.5));
    expect(total(await valuesOf(sim, 'density')) / (8 * height)).toBeCloseTo(1, 6);
    if (device === 'webgpu') return;
    const [x, y] = await (await sim.state.advect(seeds.points([1, 4, 0]), { dt: 100, steps: 20 })).points();
    expect([(x - 1) / (2000 * exact(4)), y]).toEqual([expect.closeTo(1, 2), expect.closeTo(4, 4)]);
  });
});

test('a grid that takes the largest tiles steps alike on both devices', async () => {
  const results = [];
  for (const device of ['workers', 'webgpu']) {
    configure({ device });
    const sim = await simulate(models.heat({ grid: [771, 773], fields: { T: (x, y) => (x * y) % 7 } }));
    await sim.run(9);
    results.push(await valuesOf(sim, 'T'));
  }
  configure({ device: 'workers' });
  expect(farthest(...results)).toBeLessThan(1e-5);
});

test('the activator and inhibitor agree with float64', () =>
  expectAgreement('schnakenberg', models.activatorInhibitor({ grid: [21, 16] }), 300, 2e-5));

test('heat approaches its analytic solution at second order', async () => {
  async function errorWith(points) {
    // The fixed values stand at 0 and 1, a spacing outside the grid.
    const h = 1 / (points + 1);
    const mode = (x, y) => Math.sin(Math.PI * x) * Math.sin(2 * Math.PI * y);
    const sim = await simulate(
      models.heat({
        grid: { dimensions: [points, points], spacing: h, origin: [h, h] },
        fields: { T: mode },
        walls: { fixed: { T: 0 } },
        parameters: { alpha: 1, dt: h ** 2 / 5 },
      }),
    );
    await sim.run((points + 1) ** 2 / 8);
    const decay = Math.exp((-5 * Math.PI ** 2) / 40);
    const exact = (id) => decay * mode(h * ((id % points) + 1), h * (Math.floor(id / points) + 1));
    return farthest(
      await valuesOf(sim, 'T'),
      Array.from({ length: points ** 2 }, (_, id) => exact(id)),
    );
  }
  const [coarse, fine] = [await errorWith(31), await errorWith(63)];
  expect(fine).toBeLessThan(2e-4);
  expect(coarse / fine).toBeCloseTo(4, 0);
});

test.each([[[30, 21]], [[12, 9, 7]]])('no-flux walls and a mask conserve mass on %j', async (grid) => {
  const sim = await simulate(
    models.heat({ grid, fields: { T: (x, y, z) => x * y + z }, mask: (x, y) => x !== 5 || y > 4 }),
  );
  const before = await valuesOf(sim, 'T');
  await sim.run(500);
  const after = await valuesOf(sim, 'T');
  expect(total(after) / total(before)).toBeCloseTo(1, 6);
  expect(farthest(after, before)).toBeGreaterThan(30);
});

test('what decays reaches zero without passing through denormals', async () => {
  const sim = await simulate({ grid: [9, 4], fields: { v: 1 }, step: ({ v }) => ({ v: 0.9 * v }) });
  await sim.run(880);
  expect(new Set(await valuesOf(sim, 'v'))).toEqual(new Set([0]));
});

test("the paper's spots and stripes appear", async () => {
  async function regionsAt(F, k) {
    const sim = await simulate(models.grayScott({ parameters: { F, k }, stepsPerFrame: 1000 }));
    await sim.run(20_000);
    const high = await sim.state.threshold([0.2, 1], { field: 'v', corners: 'any' }).connectivity();
    const regions = (await high.range({ name: 'RegionId', association: 'cell' }))[1] + 1;
    return { regions, size: high.cellCount / regions };
  }
  const [spots, stripes] = [await regionsAt(0.04, 0.065), await regionsAt(0.04, 0.06)];
  expect(spots.regions).toBeGreaterThan(40);
  expect(spots.size).toBeLessThan(80);
  expect(stripes.size).toBeGreaterThan(5 * spots.size);
});
