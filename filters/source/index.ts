'use worklets';
// Volumes that need no file.
import { parameter } from '../graph/parameters.ts';
import { source } from '../graph/plugin.ts';
import { boundsParameter, generate, type PositionFunction, sizeParameter, workloadFor } from './generate.ts';

const cube = (low: number, high: number): number[] => [low, high, low, high, low, high];
const sizeOf = (points: number) => sizeParameter('Points along each axis.', { default: points });

export const fromFunction = source({
  name: 'fromFunction',
  doc: 'An image whose field is a function of x, y and z. It may return a number, a vector or a list.',
  positional: ['at'],
  parameters: {
    at: parameter.function<PositionFunction>()('The function, which is compiled as a worklet.'),
    size: sizeOf(64),
    bounds: boundsParameter('Where the first and last points are.', { default: cube(-1, 1) }),
    name: parameter.string("The field's name.", { default: 'values' }),
  },
  workload: workloadFor,
  run: ({ compute, request, parameters }) => generate(compute, request, parameters),
});

function waveletAt(x: number, y: number, z: number): number {
  const [u, v, w] = [-x / 20, -y / 20, -z / 20];
  return (
    255 * Math.exp(-2 * (u * u + v * v + w * w)) + 10 * Math.sin(60 * u) + 18 * Math.sin(30 * v) + 5 * Math.cos(40 * w)
  );
}

export const wavelet = source({
  name: 'wavelet',
  doc: "ParaView's Wavelet, as the field 'RTData' from -10 to 10 along each axis.",
  parameters: { size: sizeOf(21) },
  workload: workloadFor,
  run: ({ compute, request, parameters }) =>
    generate(compute, request, { ...parameters, name: 'RTData', bounds: cube(-10, 10), at: waveletAt }),
});

const quartic = (x: number): number => x * x * (x * x - 5);
const tangleAt = (x: number, y: number, z: number): number => 0.2 * (quartic(x) + quartic(y) + quartic(z) + 11.8) + 0.5;

export const tangle = source({
  name: 'tangle',
  doc: 'The tangle cube from -3 to 3 along each axis. Contour it at 0.5.',
  parameters: { size: sizeOf(64) },
  workload: workloadFor,
  run: ({ compute, request, parameters }) =>
    generate(compute, request, { ...parameters, name: 'tangle', bounds: cube(-3, 3), at: tangleAt }),
});

export const gyroid = source({
  name: 'gyroid',
  doc: 'sin kx cos ky + sin ky cos kz + sin kz cos kx, from -3 to 3 along each axis.',
  parameters: { size: sizeOf(64), k: parameter.positive('The wave number.', { default: 2 }) },
  workload: workloadFor,
  run({ compute, request, parameters: { size, k } }) {
    const term = (a: number, b: number) => Math.sin(k * a) * Math.cos(k * b);
    const at: PositionFunction = (x, y, z) => term(x, y) + term(y, z) + term(z, x);
    return generate(compute, request, { name: 'gyroid', size, bounds: cube(-3, 3), at });
  },
});

export const abcFlow = source({
  name: 'abcFlow',
  doc: "One period of the Arnold-Beltrami-Childress flow, as the field 'velocity' from 0 to 2π along each axis.",
  parameters: {
    size: sizeOf(64),
    a: parameter.number('The amplitude of the wave along z.', { default: Math.sqrt(3) }),
    b: parameter.number('The amplitude of the wave along x.', { default: Math.SQRT2 }),
    c: parameter.number('The amplitude of the wave along y.', { default: 1 }),
  },
  workload: workloadFor,
  run({ compute, request, parameters: { size, a, b, c } }) {
    const at: PositionFunction = (x, y, z) => [
      a * Math.sin(z) + c * Math.cos(y),
      b * Math.sin(x) + a * Math.cos(z),
      c * Math.sin(y) + b * Math.cos(x),
    ];
    return generate(compute, request, { name: 'velocity', size, bounds: cube(0, 2 * Math.PI), at });
  },
});
