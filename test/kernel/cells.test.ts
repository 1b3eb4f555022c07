import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { temporaryFolder } from '../support/index.ts';
import { startKernel } from '../support/kernel.ts';

const folder = temporaryFolder();
let kernel;
beforeAll(async () => void (kernel = await startKernel(folder)));
afterAll(() => kernel.close());

/** Cells, and the value of the last. */
test.each([
  [['const a: number = 1', 'const a = 2; a'], '2'],
  [['let b = 1; const twice = () => 2 * b', 'let b = 5', 'twice()'], '10'],
  [['let unset = 1', 'let unset; [unset]'], '[ undefined ]'],
  [['const { p, q: [r = 3], ...rest } = { p: 1, q: [], s: 2 }', '[p, r, rest]'], '[ 1, 3, { s: 2 } ]'],
  [['const early = later(); function later() { return 7 }', 'early'], '7'],
  [['const ahead = () => behind + 1', 'const behind = 1', 'ahead()'], '2'],
  [['class Box<T> { constructor(public item: T) {} }', 'class Box { item = 2 }', 'new Box()'], 'Box { item: 2 }'],
  [['enum Side { Left, Right }', 'Side.Right'], '1'],
  [['interface I { a: 1 }\ntype T = I\n;(4 as T) satisfies T'], '4'],
  [['for (var v = 0; v < 3; v++);', 'v'], '3'],
  [['const got = await new Promise((resolve) => setTimeout(resolve, 1, 8))', 'got'], '8'],
  [['Promise.resolve(9)'], '9'],
  [['let sum = 0; for await (const n of [1, 2]) sum += n\nsum'], '3'],
  [['outer: for (const i of [1, 2]) for (const j of [1]) continue outer\n"done"'], "'done'"],
  [['{ a: 1, b: 2 }'], '{ a: 1, b: 2 }'],
  [['export const shared = 1; export default 2', 'shared // a comment'], '1'],
  [['const one = 1\nconst list = [one]\nfunction f() {}\n[...list]'], '[ 1 ]'],
  [['const name = "mine", process = 1, range = 2', '[name, process, range]'], "[ 'mine', 1, 2 ]"],
  [
    ['import * as os from "node:os"; import join, { sep as s } from "node:path"', '[typeof os.cpus, s === join.sep]'],
    "[ 'function', true ]",
  ],
  [['import { image as made } from "isoflux"; made === image'], 'true'],
  [['const ünï = "😀"', 'ünï'], "'😀'"],
  [['const quiet = 1'], undefined],
])('%j gives %s', async (cells, expected) => {
  let text;
  for (const cell of cells) text = await kernel.value(cell);
  expect(text).toBe(expected);
});

describe('imports', () => {
  test('find npm packages beside the notebook', async () => {
    mkdirSync(path.join(folder, 'node_modules/answer'), { recursive: true });
    writeFileSync(path.join(folder, 'node_modules/answer/index.js'), 'module.exports = 42;');
    expect(await kernel.value('import answer from "answer"; answer')).toBe('42');
  });

  test('load a local TypeScript file again after it is edited', async () => {
    const file = path.join(folder, 'local.ts');
    for (const version of [1, 2]) {
      writeFileSync(
        file,
        `import { image } from 'isoflux'; export const local: unknown[] = [${version}, typeof image];`,
      );
      utimesSync(file, version, version);
      expect(await kernel.value('import { local } from "./local.ts"; local')).toBe(`[ ${version}, 'function' ]`);
    }
  });

  test('name what is missing', async () => {
    expect((await kernel.run('import { nothing } from "node:os"')).evalue).toMatch(/no export named 'nothing'/);
    expect((await kernel.run('import "./absent.ts"')).evalue).toMatch(/Cannot find module '.*absent\.ts'/);
  });
});

describe('errors', () => {
  test('point at the lines of every cell that they pass', async () => {
    const first = await kernel.run('type A = 1\n\nfunction fail(): never {\n  throw new RangeError("no")\n}');
    const { ename, trace, execution_count } = await kernel.run('await 1\nfail()');
    expect(ename).toBe('RangeError');
    expect(trace.split('\n').map((line) => line.trim())).toEqual([
      'RangeError: no',
      `at In[${first.execution_count}], line 4, in fail`,
      'throw new RangeError("no")',
      `at In[${execution_count}], line 2`,
      'fail()',
    ]);
  });

  test.each([
    ['1\nconst = 2', /^SyntaxError.*\n.*line 2\n\s+const = 2$/],
    ['\n\nawait read("absent.vti")', /absent\.vti.*\n.*line 3\n\s+await read/],
    ['\ntangle({ size: 4 }).contour("high")', /^TypeError: contour.*\n.*line 2\n/],
    ['throw { code: 1 }', /^Uncaught \{ code: 1 \}$/],
  ])('%j', async (code, expected) => {
    expect((await kernel.run(code)).trace).toMatch(expected);
  });

  test('abort the cells that are waiting', async () => {
    const replies = await Promise.all([
      kernel.run('await new Promise((_, no) => setTimeout(no, 200))'),
      kernel.run('1'),
    ]);
    expect(replies.map((reply) => reply.status)).toEqual(['error', 'aborted']);
  });

  test('in the background are shown, and do not end the kernel', async () => {
    const { printed, text } = await kernel.run(`
      Promise.reject(new Error('stray'));
      setTimeout(() => { throw new Error('late') });
      await new Promise((resolve) => setTimeout(resolve, 20, 'alive'))`);
    expect(printed).toMatch(/Error: stray[^]*Error: late/);
    expect(text).toBe("'alive'");
  });
});

describe('output', () => {
  test('keeps its order, and 50,000 lines take few messages', async () => {
    const { outputs, printed } = await kernel.run(
      'for (let i = 0; i < 5e4; i++) console.log(i); display(1); console.error("e")',
    );
    expect(printed).toBe(`${Array.from({ length: 5e4 }, (_, line) => line).join('\n')}\ne\n`);
    expect(outputs.slice(-2).map(({ type, content }) => content.name ?? type)).toEqual(['display_data', 'stderr']);
    expect(outputs.length).toBeLessThan(1000);
  });

  test('is updated and cleared', async () => {
    const { outputs } = await kernel.run(`
      display('a').update({ 'text/html': '<b>b</b>' }, { raw: true });
      clearOutput({ wait: true });
      display({ [Symbol.for('Jupyter.display')]: () => ({ 'text/markdown': '*c*' }) })`);
    expect(outputs.map(({ type, content }) => [type, content.data ?? content])).toEqual([
      ['display_data', { 'text/plain': "'a'" }],
      ['update_display_data', { 'text/html': '<b>b</b>' }],
      ['clear_output', { wait: true }],
      ['display_data', { 'text/markdown': '*c*' }],
    ]);
    expect(outputs[1].content.transient).toEqual(outputs[0].content.transient);
  });

  test('input asks the client, or refuses where nobody can answer', async () => {
    const running = kernel.value('await input("Name?")', { allow_stdin: true });
    expect((await kernel.next(({ type }) => type === 'input_request')).content).toEqual({
      prompt: 'Name?',
      password: false,
    });
    kernel.send('input_reply', { value: 'Ada' }, { channel: 'stdin' });
    expect(await running).toBe("'Ada'");
    expect((await kernel.run('await input()')).evalue).toMatch(/Nobody can answer/);
  });

  test('a dataset is a summary, in which names stay text', async () => {
    const { data } = await kernel.run(`image({
      dimensions: [2, 1, 1], origin: [6e6, 0, 0],
      pointData: { '<img src=x>': Float32Array.of(-1.5, 2), ids: BigInt64Array.of(1n, 2n ** 62n + 1n) } })`);
    for (const form of [data['text/plain'], data['text/html']]) {
      expect(form).toMatch(
        /image[^]*2 × 1 × 1[^]*6000000 to 6000001[^]*float32[^]*-1\.5 to 2[^]*int64[^]*1 to 4611686018427387905/,
      );
    }
    expect(data['text/html']).not.toContain('<img');
  });

  test('a pipeline is its stages, and showing it computes nothing', async () => {
    expect(await kernel.value('const lazy = tangle({ size: 8 }).contour(0.5); lazy')).toMatch(
      /tangle.*not run\n.*contour.*not run/,
    );
    expect(await kernel.value('await lazy; lazy')).toMatch(/tangle.*[\d.]+ ms\n.*contour.*[\d.]+ ms/);
  });

  test('an Arrow table shows its first and last rows', async () => {
    const { data } = await kernel.run(
      'await image({ dimensions: [100, 1, 1], pointData: { n: new Int32Array(100).map((_, i) => 1000 + i) } }).toArrow()',
    );
    expect(data['text/html']).toMatch(/100 rows.*<th.*>n<.*>1000<.*>…<.*>1099</);
    expect(data['text/html']).not.toContain('>1050<');
  });
});

test.each(['workers', 'webgpu'])('a worklet uses a helper and a constant from earlier cells, on %s', async (device) => {
  await kernel.value(
    `configure({ device: '${device}' }); const gain = 3;\nfunction square(x: number) { return x * x; }`,
  );
  const cell = `
    const line = await fromFunction((x) => { let sum = 0; for (let i = 0; i < 2; i++) sum += gain * square(x); return sum; }, { size: 3, bounds: [0, 2, 0, 2, 0, 2] });
    [line.device, ...(await line.values(line.fields[0].name)).slice(0, 3)]`;
  expect(await kernel.value(cell)).toBe(`[ '${device}', 0, 6, 24 ]`);
  await kernel.value('const gain = 1');
  expect(await kernel.value(cell)).toBe(`[ '${device}', 0, 2, 8 ]`);
  const { trace, execution_count } = await kernel.run('\nawait fromFunction((x) => "text".repeat(x), { size: 2 })');
  expect(trace).toContain(`In[${execution_count}]:2:`);
  await kernel.value(`configure({ device: 'auto' })`);
});

describe('Stop', () => {
  /** Runs a cell that prints when it is under way, and stops it. */
  async function stop(code, interrupts = () => kernel.interrupt()) {
    const since = kernel.messages.length;
    const running = kernel.run(`const kept = ${since}; console.log('started');\n${code}`);
    await kernel.next(({ type }) => type === 'stream', since);
    await interrupts(since);
    const reply = await running;
    expect(reply.ename).toBe('Interrupted');
    expect(await kernel.value('for (const _ of [1]); kept')).toBe(String(since));
    return reply;
  }

  test.each([
    'while (true) {}',
    'await null; for (;;);',
    'const spin = () => { do {} while (true) }; await Promise.resolve().then(spin)',
    'while (true) try { await null } catch {}',
    'await new Promise(() => {})',
    'for await (const _ of (async function* () { await new Promise(() => {}) })());',
  ])('ends %j, and variables survive', (code) => stop(code));

  test('runs finally blocks', async () => {
    expect((await stop('try { while (true); } finally { console.log("cleaned") }')).printed).toContain('cleaned');
  });

  test('ends a running filter, which has shown its progress', async () => {
    const slow = '(x, y, z) => { let s = x; for (let i = 0; i < 3000; i++) s = Math.sin(s + y) * z; return s; }';
    const { outputs } = await stop(`await fromFunction(${slow}, { size: 400 })`, async (since) => {
      await kernel.next(({ content }) => content.data?.['text/html']?.includes('<progress'), since);
      await kernel.interrupt();
    });
    expect(outputs.findLast(({ type }) => type === 'update_display_data').content.data).toEqual({});
  });

  test('pressed again, ends code that has no loop to check in', async () => {
    await stop('const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2)); fib(99)', async (since) => {
      await kernel.interrupt();
      await kernel.next(({ content }) => content.text?.includes('Press Stop again'), since);
      await kernel.interrupt();
    });
  });

  test('does no harm when nothing runs', async () => {
    await kernel.interrupt();
    expect(await kernel.value('for (const _ of [1]); (await tangle({ size: 4 })).pointCount')).toBe('64');
  });
});

describe('completion and help', () => {
  /** `‸` marks the cursor. */
  const ask = (name, code) =>
    kernel.request(name, { code: code.replace('‸', ''), cursor_pos: Array.from(code).indexOf('‸') });

  beforeAll(async () => {
    mkdirSync(path.join(folder, 'my data'));
    writeFileSync(path.join(folder, 'my data/head.vti'), '');
    await kernel.value(`
      const box = image({ dimensions: [1, 1, 1], pointData: { pressure: Float32Array.of(1), 'salt ppm': Float32Array.of(1) } });
      /** Makes a record. */
      function record() { return { depth: 1 }; }
      const loose: any = JSON.parse('{ "onlyAtRunTime": 1 }');
      const changed = 1`);
    await kernel.value('const changed = "text"');
    // Help waits for the language service, however slow the machine.
    await ask('inspect', 'box.contour‸');
  });

  test.each([
    ['fromFun‸', ['fromFunction']],
    ['record().de‸', ['depth']],
    ['(await read("a")).contour(1).sav‸', ['save']],
    ['[changed][0].toUpp‸', ['toUpperCase']],
    ['loose.only‸', ['onlyAtRunTime']],
    ['"😀"; box.pointC‸; 1', ['pointCount']],
    ['view(box, { colorm‸ })', ['colormap']],
    ['view(box, { colormap: "vir‸" })', ['viridis']],
    ['box.contour(1, { field: "‸" })', ['pressure', 'salt ppm']],
    ['view(box, { colorBy: "salt p‸', ['salt ppm']],
    ['read("my‸")', ['my data/']],
    ["read('my data/‸", ['my data/head.vti']],
  ])('%s', async (code, expected) => {
    const { cursor_start, cursor_end } = await ask('complete', code);
    await expect.poll(async () => (await ask('complete', code)).matches, { timeout: 20_000 }).toEqual(expected);
    expect(expected[0].startsWith(Array.from(code).slice(cursor_start, cursor_end).join(''))).toBe(true);
  });

  test.each([
    ['record‸', /record\(\): \{\s+depth: number;\s+\}[^]*Makes a record/],
    ['slider(0, ‸', /slider\(min: number, max: number[^]*both included/],
    ['changed‸', /"text"[^]*'text'/],
  ])('help for %s', async (code, expected) => {
    expect((await ask('inspect', code)).data['text/plain']).toMatch(expected);
  });
});

test('a message with a wrong signature is ignored', async () => {
  kernel.send('execute_request', { code: 'globalThis.forged = true' }, { key: 'wrong' });
  expect(await kernel.value('typeof forged')).toBe("'undefined'");
  await expect.poll(() => kernel.log).toContain('signature is wrong');
});

test('the kernel exits when asked to', async () => {
  expect((await kernel.request('shutdown', {}, { channel: 'control' })).status).toBe('ok');
  expect(await kernel.exited).toEqual([0, null]);
});
