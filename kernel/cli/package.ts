import { readFileSync } from 'node:fs';
import { findPackageJSON } from 'node:module';
import path from 'node:path';

const manifest = findPackageJSON(import.meta.url)!;

export const packageFolder = path.dirname(manifest);
export const { version } = JSON.parse(readFileSync(manifest, 'utf8')) as { version: string };
