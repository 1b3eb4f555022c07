import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { commandScript } from '../../scripts/setup/dependencies.mjs';
import { root } from '../../scripts/setup/paths.mjs';
import { execute, temporaryFolder } from '../support/index.ts';

const direction = 'isoflux(import-direction)';
const portable = 'isoflux(portable-filters)';

/** A file, its text, and the rule that refuses it, if any. */
const cases = [
  ['filters/contour/down.ts', "export * from '../data/field.ts';"],
  ['filters/contour/sideways.ts', "export * from '../extract/slice.ts';"],
  ['filters/contour/up.ts', "export * from '../io/read.ts';", direction],
  ['filters/io/vtk/down.ts', "export * from '../../contour/driver.ts';"],
  ['filters/graph/up.ts', "import { a } from '../contour/driver.ts'; a();", direction],
  ['filters/data/types.ts', "export type { Node } from '../graph/node.ts';", direction],
  ['filters/device/webgpu/near.ts', "export * from '../index.ts';"],
  ['filters/device/far.ts', "export * from '../index.ts';", direction],
  ['filters/worklet/lazy.ts', "await import('../device/device.ts');", direction],
  ['filters/contour/by-name.ts', "export * from 'isoflux';", direction],
  ['filters/top.ts', "export * from '../kernel/wire/messages.ts';", direction],
  ['filters/scene/package.ts', "export * from 'apache-arrow';", direction],
  ['kernel/down.ts', "export * from '../filters/index.ts';"],
  ['kernel/up.ts', "export * from '../extension/plugin.ts';", direction],
  ['kernel/outside.ts', "export * from '../test/support/index.ts';", direction],
  ['kernel/wire/library.ts', "export * from '../../filters/data/field.ts';", direction],
  ['extension/wire.ts', "export * from '../kernel/wire/messages.ts';"],
  ['extension/scene.ts', "export * from '../filters/scene/scene.ts';"],
  ['extension/library.ts', "export * from '../filters/index.ts';", direction],
  ['extension/kernel.ts', "export * from '../kernel/evaluate.ts';", direction],
  ['filters/io/static.ts', "export * from 'node:fs';", portable],
  ['filters/io/indirect.ts', "export * from './node-files.ts';", portable],
  ['filters/graph/node.ts', "export * from 'node:fs';", portable],
  ['filters/io/lazy.ts', "await import('node:fs'); await import('./node-files.ts');"],
  ['filters/io/node-files.ts', "export * from 'node:fs';"],
];

const folder = temporaryFolder();
let diagnostics;

beforeAll(async () => {
  for (const name of ['.oxlintrc.json', 'scripts/lint']) {
    cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
  }
  for (const [file, code] of cases) {
    mkdirSync(path.join(folder, file, '..'), { recursive: true });
    writeFileSync(path.join(folder, file), code);
  }
  const lint = execute(process.execPath, [commandScript('oxlint'), '--format=json'], { cwd: folder });
  ({ diagnostics } = JSON.parse((await lint.catch((refusal) => refusal)).stdout));
});

test.each(cases)('the linter judges %s: %s', (file, _code, rule) => {
  const found = diagnostics.filter(({ filename }) => filename.replaceAll('\\', '/') === file);
  expect(found.map(({ code }) => code)).toEqual(rule ? [rule] : []);
});
