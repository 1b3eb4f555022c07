import type {
  ArrowFunctionExpression,
  FunctionDeclaration,
  FunctionExpression,
  Node,
  ObjectMethod,
} from '@babel/types';

export type FunctionNode = ArrowFunctionExpression | FunctionExpression | FunctionDeclaration | ObjectMethod;

const TYPE_KEYS = new Set(['typeAnnotation', 'returnType', 'typeParameters', 'typeArguments']);

const isNode = (value: unknown): value is Node => typeof (value as Node | null)?.type === 'string';

/** The children that exist at run time: types and comments are left out. */
export function childrenOf(node: Node): Node[] {
  return Object.entries(node).flatMap(([key, value]: [string, unknown]) =>
    TYPE_KEYS.has(key) || key.endsWith('omments') ? [] : [value].flat().filter(isNode),
  );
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
export function freeNames(node: Node): Set<string> {
  if (node.type === 'Identifier') return new Set([node.name]);
  if (node.type === 'TSTypeAliasDeclaration' || node.type === 'TSInterfaceDeclaration') return new Set();
  const notVariables = new Set<unknown>();
  if ('property' in node && !('computed' in node && node.computed)) notVariables.add(node.property);
  if ('key' in node && !('computed' in node && node.computed)) notVariables.add(node.key);
  if ('label' in node) notVariables.add(node.label);
  if ('meta' in node) notVariables.add(node.meta);
  if (node.type === 'PrivateName' || node.type === 'FunctionExpression') notVariables.add(node.id);

  const children = childrenOf(node).filter((child) => !notVariables.has(child));
  const names = new Set(children.flatMap((child) => [...freeNames(child)]));
  const parameters = 'params' in node ? (node.params as Node[]).flatMap(boundNames) : [];
  for (const name of [...parameters, ...children.flatMap(declaredNames)]) names.delete(name);
  return names;
}

const assignedCache = new WeakMap<Node, Set<string>>();

/** The names that are assigned anywhere within `node`, other than where they are declared. */
export function assignedNames(node: Node): Set<string> {
  let names = assignedCache.get(node);
  if (!names) {
    names = new Set(childrenOf(node).flatMap((child) => [...assignedNames(child)]));
    if (node.type === 'AssignmentExpression') for (const name of boundNames(node.left)) names.add(name);
    if (node.type === 'UpdateExpression') for (const name of boundNames(node.argument)) names.add(name);
    assignedCache.set(node, names);
  }
  return names;
}
