// The primitives that users' filters can call. Each takes the filter's `compute` first.
export { compact } from './compact.ts';
export { copy, take } from './copy.ts';
export { pack } from './pack.ts';
export { extremes, sum } from './reduce.ts';
export { scan, scanTotal } from './scan.ts';
export { search } from './search.ts';
export { sortByKey } from './sort.ts';
