// Builds the static JupyterLite site into the folder that is its argument. Needs Node 26 and a current dist/.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { build } from 'rolldown';
import { needsNode } from '../lint/layers.mjs';
import { toolVariables } from '../setup/environment.mjs';
import { findPython, root } from '../setup/paths.mjs';
import { main } from '../setup/process.mjs';
import { buildExtension } from './extension.mjs';
import { compiledUrls } from './library.mjs';
import { workletPlugin } from './worklet-plugin.mjs';

const threads = [
  'kernel/browser/protocol-worker.ts',
  'kernel/browser/cell-worker.ts',
  'filters/device/workers/thread.ts',
];

async function buildKernel(folder) {
  await build({
    cwd: root,
    input: threads,
    platform: 'browser',
    external: (specifier) => isBuiltin(specifier) || specifier === 'webgpu' || needsNode(specifier),
    plugins: [workletPlugin(), compiledUrls],
    checks: { pluginTimings: false },
    onLog: (level, log, print) => /DIRECTIVE|EVAL|DYNAMIC_IMPORT/.test(log.code) || print(level, log),
    output: { dir: folder, keepNames: true },
  });
  cpSync(path.join(root, 'dist/standalone'), folder, { recursive: true });
}

await main(async ([site]) => {
  const stage = mkdtempSync(path.join(tmpdir(), 'isoflux-lite-'));
  try {
    const kernelExtension = path.join(stage, 'kernel');
    await buildExtension('isoflux-lite', 'extension/lite/index.ts', kernelExtension);
    const LiteBuildConfig = {
      apps: ['lab'],
      contents: [path.join(root, 'notebooks')],
      federated_extensions: [path.join(root, 'dist/labextension'), kernelExtension],
      ignore_sys_prefix: true,
      no_sourcemaps: true,
      output_dir: site,
    };
    writeFileSync(path.join(stage, 'jupyter_lite_config.json'), JSON.stringify({ LiteBuildConfig }));
    const settings = { defaultKernelName: 'isoflux', exposeAppInBrowser: true };
    writeFileSync(
      path.join(stage, 'jupyter-lite.json'),
      JSON.stringify({ 'jupyter-lite-schema-version': 0, 'jupyter-config-data': settings }),
    );
    rmSync(site, { recursive: true, force: true });
    // It lists every task, which is worth seeing only when one fails.
    execFileSync(findPython(), ['-m', 'jupyterlite_core', 'build'], {
      cwd: stage,
      env: { ...process.env, ...toolVariables() },
      stdio: 'pipe',
      encoding: 'utf8',
    });
    await buildKernel(path.join(site, 'isoflux'));
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
});
