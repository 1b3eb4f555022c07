import { chromiumFlags } from './chromium-flags.ts';

/** Starts headless Chromium with WebGL2 and WebGPU, and none of its own network traffic. Close it when done. */
export async function launchChromium({ args = [], ...options } = {}) {
  const executablePath = process.env.ISOFLUX_CHROMIUM;
  if (!executablePath) throw new Error('Chromium was not found. Run `npm test` once, or set ISOFLUX_CHROMIUM.');
  const { chromium } = await import('playwright-core');
  // The driver chosen for Node would hide Chromium's own software adapter from it.
  const { VK_DRIVER_FILES: _driver, ...env } = process.env;
  return chromium.launch({
    executablePath,
    env,
    args: [...chromiumFlags, ...args],
    ...options,
  });
}
