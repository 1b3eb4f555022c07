export { launchChromium } from './chromium.ts';
export { corpus } from './corpus.ts';
export { execute } from './execute.ts';
export { python, pythonProgram } from './python.ts';
export { seededRandom } from './random.ts';
export { temporaryFolder, withTemporaryFolder } from './temporary.ts';
