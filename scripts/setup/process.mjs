import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import path from 'node:path';
import { root } from './paths.mjs';

/** A failure whose message says it all, so that it is shown without a stack. */
export class SetupError extends Error {
  constructor(message, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

export function announce(step) {
  console.error(`isoflux: ${step}`);
}

/** Runs a program in the repository on this terminal, and throws if it fails. No shell reads the arguments. */
export async function run(program, args, { env, cwd = root, stdio = 'inherit' } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio });
  // The terminal sends Ctrl-C to the child too, and JupyterLab answers it with a question: wait for the outcome.
  const handlers = { SIGINT: () => process.stdin.isTTY || child.kill('SIGINT'), SIGTERM: () => child.kill() };
  for (const [signal, handler] of Object.entries(handlers)) process.on(signal, handler);
  try {
    const [code, signal] = await once(child, 'exit');
    if (code === 0) return;
    const command = [program, ...args.slice(0, 2)].map((word) => path.basename(word)).join(' ');
    throw new SetupError(
      `"${command}" failed (${signal ?? `exit code ${code}`}).`,
      code ?? 128 + constants.signals[signal],
    );
  } finally {
    for (const [signal, handler] of Object.entries(handlers)) process.off(signal, handler);
  }
}

/** Runs a step of the set-up. It asks nothing, and leaves standard output to the command, as `npm pack` needs. */
export function runStep(program, args, options) {
  return run(program, args, { ...options, stdio: ['ignore', process.stderr, process.stderr] });
}

/** What a program prints, or undefined if it is missing or fails. */
export function outputOf(program, args, { env } = {}) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, env: { ...process.env, ...env }, encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

/** Runs the body of a command. */
export async function main(body) {
  try {
    await body(process.argv.slice(2));
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    announce(error.message);
    process.exitCode = error.exitCode;
  }
}
