import { once } from 'node:events';
import { createServer } from 'node:http';
import sirv from 'sirv';

/** These let the page share memory between workers. */
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

/** Serves a folder on loopback. Gives the server and its address. */
export async function serve(folder, { port = 0, isolated = true } = {}) {
  const files = sirv(folder, { dev: true, etag: true });
  const server = createServer((request, response) => {
    if (isolated) response.setHeaders(new Map(Object.entries(ISOLATION)));
    files(request, response);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}
