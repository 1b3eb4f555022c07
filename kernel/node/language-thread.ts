// The language service takes a second or two to warm up, so it has a thread of its own.
import { expose, type Endpoint } from 'comlink';
import { fileURLToPath } from 'node:url';
import { workerData } from 'node:worker_threads';
import { Language } from '../assist/language.ts';

const scope = fileURLToPath(new URL('../scope.ts', import.meta.url));
const { names, port } = workerData as { names: string[]; port: Endpoint };
expose(new Language(process.cwd(), scope, names), port);
