// The commands that work on data: info, convert and apply.
import { callNode } from '../../filters/graph/node.ts';
import { NODE, parameter, type Parameters } from '../../filters/graph/parameters.ts';
import { type Filter, isFilter, registry } from '../../filters/graph/plugin.ts';
import { Analysis, inspect, type Outline, Pipeline, read } from '../../filters/index.ts';
import { setAmbientProgress, setAmbientSignal } from '../../filters/internal.ts';
import { readParameters, saveParameters } from '../../filters/io/options.ts';
import { kebabCase, takeParameters } from './words.ts';

const input = { name: 'the input', parameters: readParameters, positional: ['path'] };
const output = {
  name: 'the output',
  parameters: { path: parameter.string('The file. Its extension names the format.'), ...saveParameters },
  positional: ['path'],
};

const filters = (): Filter[] => [...registry.values()].filter(isFilter);
const filterCalled = (word: string): Filter | undefined =>
  filters().find(({ name }) => name === word || kebabCase(name) === word);

function helpFor(parameters: Parameters): string {
  const lines = Object.entries(parameters).flatMap(([name, { doc, expected, optional, default: fallback }]) => {
    const usual = fallback === undefined ? (optional ? '' : '; required') : `; default ${JSON.stringify(fallback)}`;
    return name === 'path' ? [] : `  --${kebabCase(name)}  (${expected}${usual})\n      ${doc}`;
  });
  return lines.join('\n');
}

export function help(command: string, words: string[]): string {
  const filter = words.map(filterCalled).findLast(Boolean);
  if (filter) {
    const leading = (filter.positional ?? []).map((name) => ` [${kebabCase(name).toUpperCase()}]`).join('');
    return `${kebabCase(filter.name)}${leading}\n${filter.doc}\n\n${helpFor(filter.parameters)}`;
  }
  const list = filters().map(({ name, doc }) => `  ${kebabCase(name).padEnd(25)}${doc}`);
  return [
    `Options of the input:\n${helpFor(readParameters)}`,
    ...(command === 'info' ? [] : [`Options of the output:\n${helpFor(saveParameters)}`]),
    ...(command === 'apply' ? [`Filters, each with its own --help:\n${list.join('\n')}`] : []),
  ].join('\n\n');
}

/** Runs `work` with a line of progress on a terminal. Ctrl+C stops it, and leaves no partial file. */
async function attended(work: () => PromiseLike<unknown>): Promise<void> {
  const controller = new AbortController();
  process.once('SIGINT', () => controller.abort(new Error('Interrupted.')));
  setAmbientSignal(() => controller.signal);
  const { stderr } = process;
  const show = (text: string): boolean => stderr.isTTY && stderr.write(`\r\x1b[K${text}`);
  setAmbientProgress(({ stage, fraction }) => show(`${stage} ${Math.floor(100 * fraction)}%`));
  let result;
  try {
    result = await work();
  } finally {
    show('');
  }
  if (typeof result === 'string') console.log(result);
}

function toJson(value: unknown): string {
  const plain = (_: string, item: unknown): unknown =>
    typeof item === 'bigint' ? String(item) : ArrayBuffer.isView(item) ? [...(item as Uint8Array)] : item;
  return JSON.stringify(value, plain, 2);
}

export function apply(words: string[]): Promise<void> {
  if (words.length === 0) throw new Error('Name a file: isoflux apply head.nrrd contour 1150 smooth -o skull.vtp');
  const startsNext = (word: string): boolean => word === '-o' || !!filterCalled(word);
  const { path, ...options } = takeParameters(input, words, startsNext);
  let node = read(path as string, options)[NODE];
  while (words.length > 0 && words[0] !== '-o') {
    const filter = filterCalled(words.shift()!)!;
    const given = takeParameters(filter, words, startsNext);
    node = callNode(filter, [...(filter.positional ?? []).map(() => undefined), given], node);
    if (!('answers' in filter)) continue;
    if (words.length > 0) throw new Error(`${filter.name} prints an answer, so nothing can follow it.`);
    return attended(async () => toJson(await new Analysis(node)));
  }
  const result = new Pipeline(node);
  if (!words.shift()) return attended(async () => String(await result));
  const { path: target, ...how } = takeParameters(output, words);
  return attended(() => result.save(target as string, how));
}

export function convert(words: string[]): Promise<void> {
  const parameters = { ...readParameters, to: output.parameters.path, ...saveParameters };
  const { path, to, compress, ascii, field, ...options } = takeParameters(
    { name: 'convert', parameters, positional: ['path', 'to'] },
    words,
  );
  if (to === undefined) throw new Error('Name two files: isoflux convert IN OUT');
  return attended(() => read(path as string, options).save(to as string, { compress, ascii, field } as object));
}

export function info(words: string[]): Promise<void> {
  const parameters = { ...readParameters, json: parameter.boolean('Prints JSON.', { default: false }) };
  const { path, json, ...options } = takeParameters({ name: 'info', parameters, positional: ['path'] }, words);
  if (path === undefined) throw new Error('Name a file: isoflux info FILE');
  return attended(async () => {
    const outline = await inspect(path as string, options);
    return json ? toJson(outline) : linesOf(outline).join('\n');
  });
}

function linesOf(outline: Outline): string[] {
  const {
    kind,
    dimensions,
    pointCount,
    cellCount,
    fieldBytes,
    times,
    dates,
    fields,
    blocks = [],
    notes = [],
  } = outline;
  const [points, cells] = [pointCount, cellCount].map((count) => count.toLocaleString('en-US'));
  const steps = dates ?? times;
  const facts = (['origin', 'spacing', 'axisUnits', 'frame', 'timeUnits', 'calendar'] as const).flatMap((key) =>
    outline[key] ? `${kebabCase(key).replace('-', ' ')}: ${[outline[key]].flat().join(', ')}` : [],
  );
  const details = [
    ...facts,
    ...(times && steps ? [`${times.length} steps, from ${steps[0]} to ${steps.at(-1)}`] : []),
    ...fields.map(({ name, association, components, type, units }) =>
      [`${name}: ${association}`, components > 1 ? `${components} × ${type}` : type, units].filter(Boolean).join(', '),
    ),
    ...blocks.flatMap(({ name, outline: block }, at) => {
      const [first, ...rest] = block ? linesOf(block) : ['empty'];
      return [`${name || `block ${at}`}: ${first}`, ...rest];
    }),
    ...notes,
  ];
  const size = `${points} points, ${cells} cells, ${(fieldBytes / 1e6).toFixed(1)} MB of fields`;
  // Text from a file must not steer the terminal.
  return [
    `${kind}${dimensions ? ` ${dimensions.join(' × ')}` : ''}: ${size}`,
    ...details.map((line) => `  ${line.replaceAll(/\p{Cc}/gu, '?')}`),
  ];
}
