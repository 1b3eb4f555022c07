// How many frames of a simulation's board a kernel delivers to a client that takes each at once.
import type { Board } from '../../filters/scene/board.ts';

/** The tests' Jupyter client and page, which have no types of their own. */
interface Support {
  startKernel: (folder: string) => Promise<{ value(code: string): Promise<string>; close(): Promise<void> }>;
  watch: (kernel: object, code: string) => Promise<{ frame(): Promise<{ board: Board }> }>;
}

const support = (file: string) => import(`../../test/${file}.ts`) as Promise<Support>;

const CELL = `
const rate = ({ u }, _, { previous, elapsed }) => (u - previous.u) / elapsed;
const sim = await simulate(models.grayScott({ grid: [256, 256], stepsPerFrame: 10, derived: { rate } }));
await sim.run(2560);
explore(sim, { cut: [[0, 128], [255, 128]] });`;

export async function timeLiveSimulation(folder: string, frames: number): Promise<string> {
  const [{ startKernel }, { watch }] = [await support('support/kernel'), await support('simulation/page')];
  const kernel = await startKernel(folder);
  try {
    const page = await watch(kernel, CELL);
    await page.frame();
    const lines = [];
    for (const fps of [60, 120]) {
      await kernel.value(`sim.play({ fps: ${fps} })`);
      const next = async () => (await page.frame()).board.time;
      for (let warming = 0; warming < 50; warming++) await next();
      const [first, start, seen] = [await next(), performance.now(), new Set<number>()];
      while (seen.size < frames) seen.add(await next());
      const rate = (1000 * frames) / (performance.now() - start);
      const gap = (Math.max(...seen) - first) / frames;
      lines.push(`asked for ${fps} frames a second, it delivers ${rate.toFixed(1)}, ${gap.toFixed(1)} steps apart`);
    }
    return `A live simulation at 256², with a derived field and a cut through 256 frames: ${lines.join('; ')}.`;
  } finally {
    await kernel.close();
  }
}
