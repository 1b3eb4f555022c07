import type {
  ArrowFunctionExpression,
  FunctionDeclaration,
  FunctionExpression,
  Node,
  ObjectMethod,
} from '@babel/types';

export type FunctionNode = ArrowFunctionExpression | FunctionExpression | FunctionDeclaration | ObjectMethod;

const SKIPPED_KEYS = new Set([
  'comments',
  'leadingComments',
  'innerComments',
  'trailingComments',
  'typeAnnotation',
  'returnType',
  'typeParameters',
  'typeArguments',
]);

const isNode = (value: unknown): value is Node => typeof (value as Node | null)?.type === 'string';

/** The children that exist at run time: types and comments are left out. */
export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (const key of Object.keys(node)) {
    const value: unknown = node[key as keyof Node];
    if (typeof value !== 'object' || SKIPPED_KEYS.has(key)) continue;
    if (isNode(value)) children.push(value);
    else if (Array.isArray(value)) for (const item of value) if (isNode(item)) children.push(item);
  }
  return children;
}

function boundNames(pattern: Node | null): string[] {
  if (!pattern) return [];
  if (pattern.type === 'Identifier') return [pattern.name];
  if (pattern.type === 'AssignmentPattern') return boundNames(pattern.left);
  if (pattern.type === 'RestElement') return boundNames(pattern.argument);
  if (pattern.type === 'ArrayPattern') return pattern.elements.flatMap(boundNames);
  if (pattern.type === 'ObjectProperty') return boundNames(pattern.value);
  return pattern.type === 'ObjectPattern' ? pattern.properties.flatMap(boundNames) : [];
}

function declaredNames(node: Node): string[] {
  if (node.type === 'VariableDeclaration') return node.declarations.flatMap(({ id }) => boundNames(id));
  return node.type === 'FunctionDeclaration' && node.id ? [node.id.name] : [];
}

/** The names that `node` uses and does not declare. */
export function freeNames(node: Node, into = new Set<string>()): Set<string> {
  if (node.type === 'Identifier') return into.add(node.name);
  if (node.type === 'TSTypeAliasDeclaration' || node.type === 'TSInterfaceDeclaration') return into;
  const {
    property,
    key,
    computed,
    label,
    meta,
    id,
    params = [],
  } = node as Partial<Record<'property' | 'key' | 'label' | 'meta' | 'id', Node>> & {
    computed?: boolean;
    params?: Node[];
  };
  const hasOwnName = node.type === 'PrivateName' || node.type === 'FunctionExpression';
  const notVariables = [!computed && (property ?? key), label, meta, hasOwnName && id];

  const children = childrenOf(node).filter((child) => !notVariables.includes(child));
  const declared = [...params.flatMap(boundNames), ...children.flatMap(declaredNames)];
  const used = declared.length > 0 ? new Set<string>() : into;
  for (const child of children) freeNames(child, used);
  if (used !== into) for (const name of used) if (!declared.includes(name)) into.add(name);
  return into;
}

const assignedCache = new WeakMap<Node, Set<string>>();

/** The names that are assigned anywhere within `node`, other than where they are declared. */
export function assignedNames(node: Node): Set<string> {
  let names = assignedCache.get(node);
  if (!names) {
    names = new Set();
    for (const pending = [node]; pending.length > 0;) {
      const next = pending.pop()!;
      const target =
        next.type === 'AssignmentExpression' ? next.left : next.type === 'UpdateExpression' ? next.argument : null;
      for (const name of boundNames(target)) names.add(name);
      pending.push(...childrenOf(next));
    }
    assignedCache.set(node, names);
  }
  return names;
}
