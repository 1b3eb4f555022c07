// Importing this file makes Node apply the worklet transform to the modules that it loads afterwards.
import { registerHooks } from 'node:module';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { attachWorkletSources, declaresWorklets } from './transform.ts';

const libraryFolders = [new URL('../', import.meta.url).href, new URL('../../kernel/', import.meta.url).href];

function needsTransform(url: string, code: string): boolean {
  if (code.includes('__isofluxAttach')) return false;
  return !libraryFolders.some((folder) => url.startsWith(folder)) || declaresWorklets(code);
}

registerHooks({
  load(url, context, nextLoad) {
    const loaded = nextLoad(url, context);
    const isScript = url.startsWith('file:') && /\.m?[jt]s$/.test(new URL(url).pathname);
    if (!isScript || url.includes('/node_modules/') || !loaded.source) return loaded;
    const code = typeof loaded.source === 'string' ? loaded.source : new TextDecoder().decode(loaded.source);
    if (!needsTransform(url, code)) return loaded;
    try {
      return { ...loaded, source: attachWorkletSources(code, relative('', fileURLToPath(url))).code };
    } catch (error) {
      // Node reports a syntax error better, with the file and the line's text.
      if (error instanceof SyntaxError) return loaded;
      throw error;
    }
  },
});
