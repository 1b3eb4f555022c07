export const nameOf = (path: string): string => path.replace(/^.*[\\/]/s, '');

/** With its final separator. */
export const folderOf = (path: string): string => path.slice(0, path.length - nameOf(path).length);

/** In lower case, with the dot. */
export const extensionOf = (path: string): string => /\.[^.\\/]*$/.exec(path)?.[0].toLowerCase() ?? '';

export const withoutExtension = (path: string): string => path.replace(/\.[^.\\/]*$/, '');

/** The path of a file that the one at `path` refers to, perhaps as Windows spells it. */
export const beside = (path: string, reference: string): string =>
  (/^([\\/]|[a-z]:[\\/])/i.test(reference) ? '' : folderOf(path) || './') + reference.replaceAll('\\', '/');
