// `isoflux engine`: runs filters for the Python client, over standard input and output, until its input ends.
import { Scope } from '../../filters/device/scope.ts';
import { callNode } from '../../filters/graph/node.ts';
import { NODE } from '../../filters/graph/parameters.ts';
import { isFilter, registry } from '../../filters/graph/plugin.ts';
import { type Dataset, Pipeline } from '../../filters/index.ts';
import { borrow } from '../../filters/internal.ts';
import { DecodedStream } from '../../filters/io/files/streams.ts';
import { valueOf } from '../cli/words.ts';
import { datasetOf, type Spec, specOf } from './datasets.ts';
import { receive, send } from './messages.ts';

const PROTOCOL = 1;

interface Run {
  readonly filter: string;
  /** The key of a dataset that is held. */
  readonly input: string;
  /** Parameters as values, as typed text, and as the keys of datasets. */
  readonly values: Record<string, unknown>;
  readonly texts: Record<string, string>;
  readonly datasets: Record<string, string>;
}

/** The client decides what is held, so both sides always know. */
interface Request {
  readonly keep?: string[];
  readonly hold?: { key: string; dataset: Spec };
  readonly run?: Run;
}

const held = new Map<string, Dataset>();

function describeFilters(): object[] {
  return [...registry.values()].filter(isFilter).map((filter) => {
    const { name, doc, positional = [], parameters } = filter;
    return { name, doc, positional, parameters, answers: 'answers' in filter };
  });
}

function run(
  { filter: name, input, values, texts, datasets }: Run,
  reply: (message: object) => Promise<void>,
): Promise<void> {
  const filter = registry.get(name);
  if (!filter || !isFilter(filter)) throw new Error(`There is no filter '${name}'.`);
  const given = { ...values };
  for (const [key, text] of Object.entries(texts))
    given[key] = filter.parameters[key] ? valueOf(filter.parameters[key], text) : text;
  for (const [key, other] of Object.entries(datasets)) given[key] = held.get(other);
  const node = callNode(filter, [...(filter.positional ?? []).map(() => undefined), given], held.get(input)![NODE]);
  return borrow(new Pipeline(node), {}, async (data) => {
    const scope = new Scope();
    try {
      await reply('answers' in filter ? { answer: data.answer } : { dataset: await specOf(data, scope) });
    } finally {
      scope.release();
    }
  });
}

export async function serve(): Promise<void> {
  // Standard output carries the messages, and Ctrl+C in a shared terminal is for the client.
  console.log = console.info = console.error;
  process.on('SIGINT', () => {});
  process.stdin.on('end', () => process.exit());
  const input = new DecodedStream(process.stdin[Symbol.asyncIterator](), Infinity);
  const reply = (message: object): Promise<void> => send(process.stdout, message);
  await reply({ protocol: PROTOCOL, filters: describeFilters() });
  for (;;) {
    const { keep, hold, run: call } = (await receive(input)) as Request;
    try {
      for (const key of held.keys()) if (keep && !keep.includes(key)) held.delete(key);
      if (hold) held.set(hold.key, datasetOf(hold.dataset));
      await (call ? run(call, reply) : reply({}));
    } catch (error) {
      await reply({ error: error instanceof Error ? error.message : String(error) });
    }
  }
}
