import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { shareLibrary } from '../node/modules.ts';

/** Prepares Node for a script with worklets, and gives the URL to import. */
export async function prepareScript([script, ...args]: string[]): Promise<string> {
  if (!script) throw new Error('Name a script: isoflux run script.ts');
  const file = path.resolve(script);
  if (!existsSync(file)) throw new Error(`There is no script at ${file}.`);
  await import('../../filters/worklet/register.ts');
  shareLibrary(new URL('../../filters/index.ts', import.meta.url));
  process.argv = [process.argv[0], file, ...args];
  return pathToFileURL(file).href;
}
