// A Jupyter of its own. The benchmark uses this too, which is why it has types.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import path from 'node:path';

/** Keeps JupyterLab from asking other hosts for news and updates. */
const OFFLINE = [
  '--LabApp.news_url=',
  '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate',
  '--LabApp.extension_manager=readonly',
];

/** Ports on loopback that were free a moment ago. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** The variables that give Jupyter a home of its own in `folder`. */
export const jupyterHome = (folder: string) => ({
  JUPYTER_DATA_DIR: path.join(folder, 'share/jupyter'),
  JUPYTER_CONFIG_DIR: path.join(folder, 'config'),
  JUPYTER_RUNTIME_DIR: path.join(folder, 'runtime'),
});

export function writeNotebook(file: string, sources: (string | object)[]): void {
  const cells = sources.map((cell, index) => ({
    cell_type: 'code',
    id: `cell-${index}`,
    metadata: {},
    execution_count: null,
    outputs: [],
    ...(typeof cell === 'string' ? { source: cell } : cell),
  }));
  const kernelspec = { name: 'isoflux', display_name: 'Isoflux (TypeScript)', language: 'typescript' };
  writeFileSync(file, JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata: { kernelspec }, cells }));
}

/** JupyterLab's server with its default limits, under a base URL, on the installation in `folder`. */
export async function startServer(python: string, folder: string) {
  const files = path.join(folder, 'files');
  mkdirSync(files, { recursive: true });
  // Otherwise a question about news covers a corner of the page.
  const settings = path.join(folder, 'config/lab/user-settings/@jupyterlab/apputils-extension');
  mkdirSync(settings, { recursive: true });
  writeFileSync(path.join(settings, 'notification.jupyterlab-settings'), '{ "fetchNews": "false" }');
  const [port] = await freePorts(1);
  const token = randomUUID();
  const place = ['--ip=127.0.0.1', `--port=${port}`, '--port-retries=0', '--ServerApp.base_url=/user/a/', files];
  const server = spawn(
    python,
    ['-m', 'jupyterlab', '--no-browser', '--allow-root', '--expose-app-in-browser', ...OFFLINE, ...place],
    {
      env: { ...process.env, ...jupyterHome(folder), JUPYTER_TOKEN: token },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  const exited = once(server, 'exit');
  let log = '';
  await new Promise<void>((resolve, reject) => {
    server.stderr.on('data', (text) => (log += text).includes('is running at') && resolve());
    void exited.then(() => reject(new Error(log)));
  });
  return {
    files,
    /** Opens the notebook with nothing beside it. */
    urlOf: (name: string) =>
      `http://127.0.0.1:${port}/user/a/lab/workspaces/${randomUUID()}/tree/${name}?token=${token}`,
    async close() {
      server.kill();
      await exited;
    },
  };
}
