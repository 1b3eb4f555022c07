// Tells when a dataset's files have changed, including those that it only refers to.
import type { FileSystem } from './files/file-system.ts';

const MOST_PATHS = 256;

/** For each path that was read: what it needed, as that was then, and a number that changes when any of that does. */
const histories = new Map<string, { generation: number; stamps: Map<string, string | undefined> }>();
let generations = 0;

export function noteDependency(files: FileSystem, path: string, dependency: string): void {
  const stamps = histories.get(path)?.stamps;
  if (stamps && dependency !== path && !stamps.has(dependency))
    stamps.set(dependency, files.describe(dependency)?.stamp);
}

export function versionOf(files: FileSystem, path: string): string {
  let history = histories.get(path);
  if (!history || [...history.stamps].some(([other, stamp]) => files.describe(other)?.stamp !== stamp)) {
    history = { generation: generations++, stamps: new Map() };
  }
  histories.delete(path);
  histories.set(path, history);
  if (histories.size > MOST_PATHS) histories.delete(histories.keys().next().value!);
  return `${files.describe(path)?.stamp} ${history.generation}`;
}
