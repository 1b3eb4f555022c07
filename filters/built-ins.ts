// Each filter that is exported here is a method of Dataset and Pipeline.
export { contour } from './contour/contour.ts';
export { cast } from './field/cast.ts';
export { atTime } from './time/at-time.ts';
export { subdivideQuadratic } from './subdivide/subdivide.ts';
export { surface } from './extract/surface.ts';
export { threshold } from './extract/threshold.ts';
export { cellDataToPointData, pointDataToCellData } from './field/average.ts';
export { resample, sample, sampleOverLine } from './field/sample.ts';
export { advect } from './flow/advect.ts';
export { pathlines, streamlines } from './flow/streamlines.ts';
