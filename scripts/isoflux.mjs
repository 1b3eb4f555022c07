#!/usr/bin/env node
// An older Node would stop on the first unknown import, with no hint of the cause.
if (Number.parseInt(process.versions.node) < 26) {
  console.error(`isoflux needs Node 26 or later, and this is ${process.versions.node}: https://nodejs.org/en/download`);
  process.exit(1);
}
process.getBuiltinModule('node:module').enableCompileCache();
await import('../dist/kernel/cli/main.js');
