'use worklets';
// The built-in models. They use nothing that a user's own model cannot.
import { f32, i32 } from '../worklet/intrinsics.ts';
import { gridFrom } from './domain.ts';
import type { Cell, Declared, GridSpec, Model, Surroundings } from './model.ts';

/** Any part of a model. Fields, parameters and derived fields are replaced one by one. */
type Changes<Name extends string> = Partial<Omit<Model<Name>, 'fields'>> & { fields?: Partial<Model<Name>['fields']> };

function changed<Name extends string>(model: Model<Name>, changes: Changes<Name>): Model<Name> {
  // A number keeps the slider that the model declares.
  const parameters = Object.entries(changes.parameters ?? {}).map(([name, value]): [string, Declared] => {
    if (!Object.hasOwn(model.parameters!, name) && !changes.step && !changes.derived)
      throw new TypeError(
        `This model has no parameter '${name}'. It has: ${Object.keys(model.parameters!).join(', ')}.`,
      );
    return [name, typeof value === 'number' ? ({ ...(model.parameters![name] as object), value } as Declared) : value];
  });
  return {
    ...model,
    ...changes,
    fields: { ...model.fields, ...changes.fields },
    parameters: { ...model.parameters, ...Object.fromEntries(parameters) },
    derived: { ...model.derived, ...changes.derived },
  };
}

/** From -0.5 to 0.5, and the same on every device, for a point's indices. */
function hash(i: number, j: number, k: number): number {
  let bits = Math.imul(i, 0x27d4eb2d) ^ Math.imul(j, 0x165667b1) ^ Math.imul(k, 0x2c1b3c6d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x297a2d39);
  bits = Math.imul(bits ^ (bits >>> 13), 0x45d9f3b);
  return f32(bits >>> 16) / 65536 - 0.5;
}

/** What initial values need to know of a grid. The box in the middle is `share` of the shortest side across. */
function layoutOf(spec: GridSpec, share: number) {
  const { dimensions, origin, spacing } = gridFrom(spec);
  const half = Math.max((share * Math.min(...dimensions.filter((size) => size > 1))) / 2, 2);
  const index = (axis: number, value: number) => (value - origin[axis]) / spacing[axis];
  const isNear = (axis: number, value: number) => Math.abs(index(axis, value) - (dimensions[axis] - 1) / 2) <= half;
  return {
    isSolid: dimensions[2] > 1,
    inMiddle: (x: number, y: number, z: number) => isNear(0, x) && isNear(1, y) && isNear(2, z),
    noise: (x: number, y: number, z: number) =>
      hash(i32(index(0, x) + 0.5), i32(index(1, y) + 0.5), i32(index(2, z) + 0.5)),
  };
}

/**
 * Gray and Scott's reaction u + 2v → 3v, started from a box in the middle.
 *
 * @example
 * await simulate(models.grayScott({ parameters: { F: 0.04, k: 0.06 } }));
 */
export function grayScott(changes: Changes<'u' | 'v'> = {}): Model<'u' | 'v'> {
  const { grid = [128, 128] } = changes;
  const { inMiddle, noise, isSolid } = layoutOf(grid, 0.16);
  const model: Model<'u' | 'v'> = {
    grid,
    fields: {
      u: (x, y, z) => (inMiddle(x, y, z) ? 0.5 + 0.01 * noise(x, y, z) : 1),
      v: (x, y, z) => (inMiddle(x, y, z) ? 0.25 - 0.01 * noise(x, y, z) : 0),
    },
    parameters: {
      F: { value: 0.04, min: 0, max: 0.1 },
      k: { value: isSolid ? 0.06 : 0.065, min: 0.03, max: 0.08 },
      Du: { value: 0.2, min: 0, max: 0.25 },
      Dv: { value: 0.1, min: 0, max: 0.25 },
      // Six neighbours allow a shorter step than four.
      dt: { value: isSolid ? 0.75 : 1, min: 0, max: 1.5 },
    },
    step({ u, v }, { F, k, Du, Dv, dt }, { laplacian }) {
      const reaction = u * v * v;
      return {
        u: u + dt * (Du * laplacian.u - reaction + F * (1 - u)),
        v: v + dt * (Dv * laplacian.v + reaction - (F + k) * v),
      };
    },
  };
  return changed(model, changes);
}

type Reaction = (u: number, v: number, parameters: Cell) => number;

/**
 * u' = ∇²u + γ f(u, v) and v' = d ∇²v + γ g(u, v). By default f and g are Schnakenberg's, near their steady state.
 *
 * @example
 * await simulate(models.activatorInhibitor({ parameters: { d: 30 } }));
 */
export function activatorInhibitor({
  f = (u, v, { a }) => a - u + u * u * v,
  g = (u, v, { b }) => b - u * u * v,
  ...changes
}: Changes<'u' | 'v'> & { f?: Reaction; g?: Reaction } = {}): Model<'u' | 'v'> {
  const { grid = [128, 128] } = changes;
  const { noise } = layoutOf(grid, 0);
  const model: Model<'u' | 'v'> = {
    grid,
    fields: { u: (x, y, z) => 1 + 0.1 * noise(x, y, z), v: 0.9 },
    parameters: {
      d: { value: 20, min: 1, max: 40 },
      gamma: { value: 0.6, min: 0, max: 2 },
      a: { value: 0.1, min: 0, max: 0.5 },
      b: { value: 0.9, min: 0, max: 2 },
      dt: { value: 0.006, min: 0, max: 0.02 },
    },
    stepsPerFrame: 100,
    step({ u, v }, parameters, { laplacian }) {
      const { d, gamma, dt } = parameters;
      return {
        u: u + dt * (laplacian.u + gamma * f(u, v, parameters)),
        v: v + dt * (d * laplacian.v + gamma * g(u, v, parameters)),
      };
    },
  };
  // The reactions may have parameters of their own.
  return changed(model, { derived: {}, ...changes });
}

/**
 * T' = α ∇²T, from a hot box in the middle, between walls that let nothing through.
 *
 * @example
 * await simulate(models.heat({ walls: { fixed: { T: 0 } } }));
 */
export function heat(changes: Changes<'T'> = {}): Model<'T'> {
  const { grid = [128, 128] } = changes;
  const model: Model<'T'> = {
    grid,
    fields: { T: layoutOf(grid, 0.25).inMiddle },
    walls: 'noFlux',
    parameters: { alpha: { value: 0.15, min: 0, max: 0.25 }, dt: { value: 1, min: 0, max: 1.5 } },
    step: ({ T }, { alpha, dt }, { laplacian }) => ({ T: T + alpha * dt * laplacian.T }),
  };
  return changed(model, changes);
}

/** The nine populations, by the compass direction in which they move. */
type Population = 'rest' | 'e' | 'n' | 'w' | 's' | 'ne' | 'nw' | 'sw' | 'se';

function momentsOf({ rest, e, n, w, s, ne, nw, sw, se }: Cell<Population>, push: number) {
  const excess = rest + (e + w) + (n + s) + (ne + sw) + (nw + se);
  const [jx, jy] = [e - w + (ne - nw) + (se - sw), n - s + (ne - se) + (nw - sw)];
  return { excess, ux: (jx + push) / (1 + excess), uy: jy / (1 + excess) };
}

/** What streams into a cell. What would come from a wall is what the cell sent towards it. */
function arriving(cell: Cell<Population>, { at, open }: Surroundings<Population>): Cell<Population> {
  const pull = (name: Population, opposite: Population, dx: number, dy: number) => {
    const streamed = at(-dx, -dy)[name];
    return open(-dx, -dy) ? streamed : cell[opposite];
  };
  return {
    rest: cell.rest,
    e: pull('e', 'w', 1, 0),
    n: pull('n', 's', 0, 1),
    w: pull('w', 'e', -1, 0),
    s: pull('s', 'n', 0, -1),
    ne: pull('ne', 'sw', 1, 1),
    nw: pull('nw', 'se', -1, 1),
    sw: pull('sw', 'ne', -1, -1),
    se: pull('se', 'nw', 1, -1),
  };
}

/**
 * A D2Q9 lattice-Boltzmann flow along a channel, driven by a force along x. Walls and masked cells allow no slip. It
 * derives `velocity` and `density`, in lattice units.
 *
 * @example
 * const flow = await simulate(models.latticeBoltzmann({ mask: (x, y) => Math.hypot(x - 50, y - 30) > 8 }));
 */
export function latticeBoltzmann(changes: Changes<Population> = {}): Model<Population> {
  const { grid = [256, 64] } = changes;
  if (layoutOf(grid, 0).isSolid) throw new RangeError('latticeBoltzmann needs a 2D grid.');
  const model: Model<Population> = {
    grid,
    // Each is stored less its share of the density 1, which leaves float32 the digits that matter.
    fields: { rest: 0, e: 0, n: 0, w: 0, s: 0, ne: 0, nw: 0, sw: 0, se: 0 },
    walls: { x: 'periodic', y: 'noFlux' },
    parameters: { viscosity: { value: 0.02, min: 0.005, max: 0.2 }, force: { value: 4e-6, min: 0, max: 2e-5 } },
    stepsPerFrame: 50,
    step(cell, { viscosity, force }, surroundings) {
      const f = arriving(cell, surroundings);
      const { excess, ux, uy } = momentsOf(f, force / 2);
      const rate = 1 / (3 * viscosity + 0.5);
      const slowing = 1.5 * (ux * ux + uy * uy);
      // BGK collision, with Guo's term for the force.
      const collide = (name: Population, weight: number, cx: number, along: number) => {
        const equilibrium = excess + (1 + excess) * (along * (3 + 4.5 * along) - slowing);
        const pushed = (1 - rate / 2) * force * (3 * (cx - ux) + 9 * cx * along);
        return f[name] + rate * (weight * equilibrium - f[name]) + weight * pushed;
      };
      return {
        rest: collide('rest', 4 / 9, 0, 0),
        e: collide('e', 1 / 9, 1, ux),
        n: collide('n', 1 / 9, 0, uy),
        w: collide('w', 1 / 9, -1, -ux),
        s: collide('s', 1 / 9, 0, -uy),
        ne: collide('ne', 1 / 36, 1, ux + uy),
        nw: collide('nw', 1 / 36, -1, uy - ux),
        sw: collide('sw', 1 / 36, -1, -ux - uy),
        se: collide('se', 1 / 36, 1, ux - uy),
      };
    },
    derived: {
      velocity(cell, { force }, { open }) {
        // The populations have had the whole step's push, and the velocity is that of its middle.
        const { ux, uy } = momentsOf(cell, -force / 2);
        return open(0, 0) ? [ux, uy, 0] : [0, 0, 0];
      },
      density: (cell) => 1 + momentsOf(cell, 0).excess,
    },
  };
  return changed(model, changes);
}
