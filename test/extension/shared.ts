import { afterAll, beforeAll } from 'vitest';
import { temporaryFolder } from '../support/index.ts';
import { installBuild, startLab } from '../support/lab.ts';

export const folder = temporaryFolder();
export let lab;
/** Of one cell, for tests that need no page of their own. */
let scratch;

beforeAll(async () => {
  await installBuild(folder);
  lab = await startLab(folder);
});
afterAll(async () => {
  try {
    await scratch?.close();
  } finally {
    await lab?.close();
  }
});

/** Runs a cell that makes one view, and gives that view. */
export async function show(code) {
  scratch ??= await lab.open('scratch.ipynb', ['']);
  await scratch.run(0, code);
  return scratch.view(0);
}

/** What an expression prints in the kernel behind `show`. */
export const print = (code) => scratch.print(code);
export const command = (id, args) => scratch.command(id, args);

/** Code for a square of two cells, 0 at the left and 1 at the right. */
export const halves = (more = '') =>
  `image({ dimensions: [3, 3], cellData: { side: Float32Array.of(0, 1, 0, 1) }, ${more} })`;

/** The ends of viridis. */
export const colors = { low: [68, 1, 84], high: [253, 231, 37] };
export const LEFT = [0.25, 0.3, 0.4, 0.7];
export const RIGHT = [0.5, 0.3, 0.6, 0.7];
