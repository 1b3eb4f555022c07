import { statSync } from 'node:fs';
import { registerHooks } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const OWN_FOLDERS = [new URL('../', import.meta.url).href, new URL('../../filters/', import.meta.url).href];

/** Makes `isoflux` mean the running library everywhere, so that all code shares its datasets and devices. */
export function shareLibrary(library: URL): void {
  registerHooks({
    resolve: (specifier, context, next) => next(specifier === 'isoflux' ? library.href : specifier, context),
  });
}

/** Gives cells an `import` that starts from the working folder, and loads a local file again after it is edited. */
export function notebookImport(): (specifier: string, options?: ImportCallOptions) => Promise<object> {
  registerHooks({
    resolve(specifier, context, next) {
      const fromCell = context.parentURL === import.meta.url;
      const parentURL = fromCell ? pathToFileURL(path.resolve('notebook')).href : context.parentURL;
      const resolved = next(specifier, { ...context, parentURL });
      if (!isLocal(resolved.url) || !context.conditions.includes('import')) return resolved;
      const modified = Math.round(statSync(new URL(resolved.url)).mtimeMs * 1000);
      return { ...resolved, url: `${resolved.url}?modified=${modified}` };
    },
  });
  return (specifier, options) => import(specifier, options);
}

function isLocal(url: string): boolean {
  return /^file:[^?]*$/.test(url) && !url.includes('/node_modules/') && !OWN_FOLDERS.some((own) => url.startsWith(own));
}
