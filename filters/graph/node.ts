// The lazy graph. A node records a call; a plan is a node with the values that its controls have at one moment.
import { type Data, hold } from '../data/data.ts';
import { countAsHeld, whenUnreachable } from '../device/handles.ts';
import { type AnyFunction, attachedTo, freezeCaptures, isPlainData } from '../worklet/source.ts';
import { Control } from './control.ts';
import { isSource, NODE, parseParameters } from './parameters.ts';
import type { Filter, SourcePlugin } from './plugin.ts';

/** A Dataset or a Pipeline. */
export interface Source {
  readonly [NODE]: Node;
}

export interface CallNode {
  readonly plugin: Filter | SourcePlugin;
  readonly input?: Node;
  /** As the user gave them: controls and other sources may be anywhere within. */
  readonly given: Readonly<Record<string, unknown>>;
  /** How long its last run took, without its inputs. */
  milliseconds?: number;
}

export interface DataNode {
  readonly data: Data;
  /** Computes the other steps of a series. */
  readonly series?: Plan;
}

export type Node = CallNode | DataNode;

export interface CallPlan {
  readonly node: CallNode;
  readonly input?: Plan;
  readonly values: Readonly<Record<string, unknown>>;
  /** The plans of the sources within `values`. */
  readonly others: ReadonlyMap<Source, Plan>;
  /** Equal for two plans of a node when every control upstream has the same value. */
  readonly key: string;
}

export type Plan = CallPlan | DataNode;

/** Replaces the leaves of nested arrays and plain objects. */
export function mapLeaves(tree: unknown, change: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(tree)) return tree.map((member) => mapLeaves(member, change));
  if (!isPlainData(tree)) return change(tree);
  return Object.fromEntries(Object.entries(tree).map(([key, member]) => [key, mapLeaves(member, change)]));
}

const currentValue = (leaf: unknown): unknown => (leaf instanceof Control ? leaf.value : leaf);

/** A control itself, or those that a function among the parameters captures, through its helpers too. */
export function controlsIn(value: unknown, seen = new Set<unknown>()): Control[] {
  if (seen.has(value)) return [];
  seen.add(value);
  if (value instanceof Control) return [value];
  if (isPlainData(value)) return Object.values(value).flatMap((member) => controlsIn(member, seen));
  if (typeof value !== 'function') return [];
  return Object.values(attachedTo(value as AnyFunction).captures ?? {}).flatMap((read) => {
    try {
      return controlsIn(read(), seen);
    } catch {
      // Not defined: the compiler reports it with its line.
      return [];
    }
  });
}

export function callNode(plugin: Filter | SourcePlugin, args: readonly unknown[], input?: Node): CallNode {
  const positional = plugin.positional ?? [];
  // Optional leading parameters may be left out before the options.
  const isOptions = (arg: unknown, at: number) =>
    at === args.length - 1 && isOptionsFor(plugin, arg) && plugin.parameters[positional[at]].optional;
  const skipped = args.findIndex((arg, at) => at < positional.length && isOptions(arg, at));
  const leading = args.slice(0, skipped < 0 ? positional.length : skipped);
  const [options = {}, ...extra] = args.slice(leading.length);
  if (!isPlainData(options) || Array.isArray(options) || extra.length > 0) {
    const rest = Object.keys(plugin.parameters).filter((name) => !positional.includes(name));
    throw new TypeError(`Call it as ${plugin.name}(${[...positional, `{ ${rest.join(', ')} }`].join(', ')}).`);
  }
  const named = leading.map((value, at) => [positional[at], value]).filter(([, value]) => value !== undefined);
  const given = freezeCaptures({ ...options, ...Object.fromEntries(named) } as Record<string, unknown>);
  // A mistake is reported on the line that made it, and not at the later await.
  parseParameters(plugin, mapLeaves(given, currentValue) as typeof given);
  return { plugin, input, given };
}

const isOptionsFor = ({ parameters, refused }: Filter | SourcePlugin, arg: unknown): boolean =>
  isPlainData(arg) &&
  !Array.isArray(arg) &&
  Object.keys(arg).every((key) => Object.hasOwn({ ...parameters, ...refused }, key));

/** Holds `data` for as long as the node is reachable. */
export function dataNode(data: Data, series?: Plan): DataNode {
  const node = { data, series };
  const scope = hold(data);
  whenUnreachable(node, scope.release.bind(scope));
  countAsHeld(scope.storages);
  return node;
}

export function planOf(node: Node): Plan {
  if ('data' in node) return node;
  const input = node.input && planOf(node.input);
  const others = new Map<Source, Plan>();
  const controlValues: unknown[] = [];
  const given = mapLeaves(node.given, (leaf) => {
    const controls = controlsIn(leaf);
    controlValues.push(...controls.map(({ value }) => value));
    if (typeof leaf === 'function' && controls.length > 0)
      return freezeCaptures(leaf, new Map(controls.map((control) => [control, { value: control.value }])));
    if (isSource(leaf)) others.set(leaf, planOf(leaf[NODE]));
    return currentValue(leaf);
  });
  const upstream = [input, ...others.values()].map((plan) => (plan && 'key' in plan ? plan.key : ''));
  const key = `${JSON.stringify(controlValues)}(${upstream.join()})`;
  return { node, input, values: parseParameters(node.plugin, given as CallNode['given']), others, key };
}

/** The calls that lead to a node, each once, inputs first. */
export function callsBehind(node: Node | undefined, found = new Set<CallNode>()): Set<CallNode> {
  if (!node || 'data' in node || found.has(node)) return found;
  callsBehind(node.input, found);
  mapLeaves(node.given, (leaf) => isSource(leaf) && callsBehind(leaf[NODE], found));
  return found.add(node);
}
