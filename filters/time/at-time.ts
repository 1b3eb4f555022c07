import { parameter } from '../graph/parameters.ts';
import { datasetFilter } from '../graph/plugin.ts';

/** One step of a series: the last at or before `time`, or else the first. */
export const atTime = datasetFilter({
  name: 'atTime',
  doc: 'One step of a series: the last at or before a time, or else the first.',
  positional: ['time'],
  parameters: { time: parameter.number("In the units of the series' times.") },
  reach: 'local',
  request: (request, { time }) => ({ ...request, time }),
  workload: () => undefined,
  run(input) {
    if (input.time === undefined) throw new TypeError('atTime needs a series, and this dataset has no times.');
    return Promise.resolve({ ...input, times: undefined });
  },
});
