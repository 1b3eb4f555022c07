import type { Variables } from '../evaluate/variables.ts';

export const NAME = String.raw`[\p{ID_Start}$_][\p{ID_Continue}$]*`;
const PATH_AT_END = new RegExp(String.raw`(?<![\p{ID_Continue}$.]|\.\s+)((?:${NAME}\s*\??\.\s*)*)(?:${NAME})?$`, 'u');

/** The names that could end `a.b.c` at the end of `before`, from the values that exist now. Calls no function. */
export function namesFromValues(before: string, variables: Variables): string[] {
  const match = PATH_AT_END.exec(before.slice(-500).replaceAll('...', '   '));
  if (!match) return [];
  const [root, ...properties] = match[1].split(/[\s?.]+/).filter(Boolean);
  if (!root) return variables.names;
  try {
    return propertyNames(properties.reduce((value, key) => Reflect.get(Object(value), key), variables.get(root)));
  } catch {
    return [];
  }
}

function propertyNames(value: unknown): string[] {
  if (value == null || value === Object.prototype) return [];
  // The own names of an array are its indices, which may be millions.
  const indexed = Array.isArray(value) || ArrayBuffer.isView(value) || typeof value === 'string';
  const own = indexed && (value as unknown[]).length > 0 ? [] : Object.getOwnPropertyNames(value);
  return [...own.filter((name) => name !== 'constructor'), ...propertyNames(Object.getPrototypeOf(value))];
}
