import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { execute } from './execute.ts';
import { withTemporaryFolder } from './temporary.ts';

/** The Python that has VTK, NumPy, SciPy, pyarrow and Jupyter. */
export function pythonProgram() {
  if (!process.env.ISOFLUX_PYTHON) throw new Error('The reference tools are not installed. Run `npm test` once.');
  return process.env.ISOFLUX_PYTHON;
}

/**
 * Runs a Python snippet, which may be indented as a whole. It finds `input` in the variable `input`, and leaves its
 * answer in `output`. Typed arrays arrive as lists and NumPy arrays return as arrays. NaN and infinities travel both
 * ways, and so do bigints; an integer comes back as a bigint only where a number cannot hold it.
 *
 *     await python('output = sum(input)', [1, 2, 3]); // 6
 */
export function python(script, input = null) {
  return withTemporaryFolder(async (folder) => {
    // Files carry the values, so the snippet and VTK may print what they like.
    const [request, reply] = ['request.json', 'reply.json'].map((name) => path.join(folder, name));
    await writeFile(request, JSON.stringify({ script, input }, encode));
    await execute(pythonProgram(), [path.join(import.meta.dirname, 'snippet.py'), request, reply]);
    return JSON.parse(await readFile(reply, 'utf8'), decode);
  });
}

function encode(_key, value) {
  if (ArrayBuffer.isView(value)) return Array.from(value);
  if (typeof value === 'bigint') return { $int: String(value) };
  if (Object.is(value, -0)) return { $float: '-0' };
  return typeof value === 'number' && !Number.isFinite(value) ? { $float: String(value) } : value;
}

function decode(_key, value) {
  if (value?.$int) return BigInt(value.$int);
  return value?.$float ? Number(value.$float) : value;
}
