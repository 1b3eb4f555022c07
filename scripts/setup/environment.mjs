// The variables through which commands, tests and benchmarks find the tools. Nothing here installs anything.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { findChromium } from './chromium.mjs';
import { findPython, prefix, prefixFolders, tools } from './paths.mjs';

/** Puts the tools first on PATH, and keeps Jupyter's settings and kernels in the folder `jupyter`. */
export function toolVariables(jupyter = path.join(tools, 'jupyter-tests')) {
  const inherited = process.env.PATH?.split(path.delimiter) ?? [];
  return definedOnly({
    PATH: [...new Set([...prefixFolders, ...inherited])].join(path.delimiter),
    ISOFLUX_TOOLS: prefix,
    ISOFLUX_PYTHON: findPython(),
    PYTHONNOUSERSITE: '1',
    JUPYTER_CONFIG_DIR: path.join(jupyter, 'config'),
    JUPYTER_DATA_DIR: path.join(jupyter, 'share', 'jupyter'),
    JUPYTER_RUNTIME_DIR: path.join(jupyter, 'runtime'),
    IPYTHONDIR: path.join(jupyter, 'ipython'),
  });
}

/** Adds a browser and, where there is no GPU, a software adapter. */
export function testVariables() {
  const chromium = findChromium();
  return definedOnly({
    ...toolVariables(),
    ISOFLUX_CHROMIUM: chromium,
    VK_DRIVER_FILES: process.env.VK_DRIVER_FILES ?? (hasGpu() ? undefined : softwareVulkanDriver(chromium)),
  });
}

function hasGpu() {
  // Metal and Direct3D always offer an adapter.
  if (process.platform !== 'linux') return true;
  return existsSync('/dev/nvidiactl') || filesIn('/dev/dri').some((file) => file.includes('renderD'));
}

/** Lavapipe if it is installed: its small binding limit exercises slabs. Otherwise the SwiftShader in Chromium. */
function softwareVulkanDriver(chromium) {
  const folders = [
    path.join(prefix, 'share/vulkan/icd.d'),
    ...(chromium ? [path.dirname(chromium)] : []),
    '/usr/lib/chromium',
    '/usr/lib64/chromium-browser',
    '/opt/google/chrome',
  ];
  return folders.flatMap(filesIn).find((file) => /(lvp_icd.*|vk_swiftshader_icd)\.json$/.test(file));
}

function filesIn(folder) {
  return existsSync(folder) ? readdirSync(folder).map((name) => path.join(folder, name)) : [];
}

function definedOnly(variables) {
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== undefined));
}
