import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** One timed call of a peer. */
export interface Timing {
  readonly milliseconds: number;
  /** How far the call raised the process's resident memory. */
  readonly peakBytes?: number;
  readonly output: unknown;
}

/** A peer's process, which answers each line that it is sent with one line of JSON on descriptor 3. */
export class Program {
  readonly #child;
  readonly #replies: AsyncIterator<string>;

  constructor(command: string, args: string[]) {
    this.#child = spawn(command, args, { stdio: ['pipe', 'inherit', 'inherit', 'pipe'] });
    this.#replies = createInterface(this.#child.stdio[3] as NodeJS.ReadableStream)[Symbol.asyncIterator]();
  }

  async ask(line: string): Promise<Timing> {
    this.#child.stdin!.write(`${line}\n`);
    const reply = await this.#replies.next();
    if (reply.done) throw new Error(`${this.#child.spawnfile} ended before it answered.`);
    return JSON.parse(reply.value) as Timing;
  }

  close(): void {
    this.#child.stdin!.end();
  }
}
