// The public names.
import * as seedSources from './flow/seeds.ts';
import { read as readPlugin } from './io/read.ts';
import { registerSource } from './pipeline.ts';
import * as sources from './source/index.ts';

/** Reads a dataset from a file. The format comes from the file. */
export const read = registerSource(readPlugin);
/** An image whose field is a function of x, y and z. It may return a number, a vector or a list. */
export const fromFunction = registerSource(sources.fromFunction);
/** ParaView's Wavelet, as the field `RTData`. */
export const wavelet = registerSource(sources.wavelet);
/** The tangle cube. Contour it at 0.5. */
export const tangle = registerSource(sources.tangle);
/** A surface that fills its volume. Contour it at 0. */
export const gyroid = registerSource(sources.gyroid);
/** One period of the Arnold-Beltrami-Childress flow, as the field `velocity`. */
export const abcFlow = registerSource(sources.abcFlow);
/** Points for particles to start from. */
export const seeds = {
  points: registerSource(seedSources.points),
  line: registerSource(seedSources.line),
  plane: registerSource(seedSources.plane),
  sphere: registerSource(seedSources.sphere),
  grid: registerSource(seedSources.grid),
  random: registerSource(seedSources.random),
};

export { curvilinear, image, multiblock, polydata, rectilinear, unstructured } from './constructors.ts';
export { CellType } from './data/cell-types.ts';
export type { FieldInfo } from './data/describe.ts';
export { chooseField, type FieldChoice, withFields } from './data/fields.ts';
export { defineFilter } from './define-filter.ts';
export { configure, type Settings } from './device/settings.ts';
export { dispatch } from './dispatch.ts';
export type { RunOptions } from './execute/evaluate.ts';
export { Reason as ReasonForTermination } from './flow/integrator/particles.ts';
export { type Control, slider } from './graph/control.ts';
export { parameter } from './graph/parameters.ts';
export { readColormap } from './io/colormap.ts';
export { inspect, type Outline } from './io/inspect.ts';
export { Analysis, Dataset, Filterable, Pipeline } from './pipeline.ts';
export * as primitives from './device/primitives/index.ts';
export { simulate } from './simulate.ts';
export type { Simulation } from './simulation.ts';
export type { Model } from './simulation/model.ts';
export * as models from './simulation/models.ts';
export { BlowUpError } from './simulation/stepper.ts';
export { stencil, uniform, type Values, type Worklet, worklet } from './worklet/define.ts';
export {
  atomicAdd,
  atomicAnd,
  atomicExchange,
  atomicMax,
  atomicMin,
  atomicOr,
  atomicXor,
  clamp,
  constant,
  f32,
  f64,
  floatBits,
  floatFromBits,
  i32,
  neighbor,
  popCount,
  quotient,
  trailingZeros,
  u32,
} from './worklet/intrinsics.ts';
export * from './worklet/lanes.ts';
export { WorkletError } from './worklet/source.ts';
export { cross, dot, loadVec3, magnitude, mix, normalize, storeVec3 } from './worklet/vectors.ts';
export { type Implicit, implicit } from './contour/implicit.ts';
