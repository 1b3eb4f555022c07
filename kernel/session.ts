import { setAmbientProgress, setAmbientSignal } from '../filters/internal.ts';
import type { CompleteReply, ExecuteRequest, Json, Publish, SessionApi } from './api.ts';
import { Assistant, type AssistantHost } from './assist/assistant.ts';
import { bundleOf, isDisplayHandle, showLive } from './display/display.ts';
import { notebook, type Notebook } from './display/notebook.ts';
import { ProgressBar } from './display/progress.ts';
import { Evaluator, type EvaluatorHost } from './evaluate/evaluator.ts';
import { Interrupted } from './evaluate/stop.ts';
import { completeness } from './evaluate/syntax.ts';
import type { Failure } from './evaluate/traceback.ts';
import * as scope from './scope.ts';
import { Figure } from './views/figure.ts';
import { ViewOutputs } from './views/outputs.ts';
import { VIEW_COMM_TARGET, type PageMessage } from './wire/view.ts';

export interface Host extends EvaluatorHost, AssistantHost, Pick<Notebook, 'readAsset'> {
  publish: Publish;
}

/** How long a stopped cell gets to run its `finally` blocks and report where it was. */
const UNWIND_MS = 200;

/** One notebook's kernel, apart from its transport. */
export class Session implements SessionApi {
  readonly #evaluator: Evaluator;
  readonly #assistant: Assistant;
  readonly #views = new ViewOutputs();
  #running: { request: ExecuteRequest; progress: ProgressBar; abandon(reason: Error): void } | undefined;
  #answer: ((text: string) => void) | undefined;
  #runs = 0;
  readonly #unfinished: Promise<unknown>[] = [];

  constructor(host: Host) {
    this.#evaluator = new Evaluator(host, scope);
    this.#assistant = new Assistant(host, this.#evaluator.variables, Object.keys(scope));
    const signal = () => this.#evaluator.stop.signal;
    setAmbientSignal(signal);
    setAmbientProgress((progress) => this.#running?.progress.report(progress));
    Object.assign(notebook, {
      publish: (output) => {
        if (!this.#running?.request.silent || 'comm_id' in output.content) host.publish(output);
      },
      inspect: (value) => host.inspect(value),
      readAsset: (name) => host.readAsset(name),
      signal,
      show: (figure, controls) => (this.#views.show(figure, controls), figure),
      finishWithCell: (work) => this.#unfinished.push(work.catch((error: unknown) => this.reportStray(error))),
      clear: (wait) => {
        this.#views.clear();
        notebook.publish({ type: 'clear_output', content: { wait } });
      },
      ask: (prompt, password) => this.#ask(prompt, password),
    } satisfies Notebook);
  }

  async execute(request: ExecuteRequest): Promise<Failure | undefined> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const progress = new ProgressBar();
    this.#running = { request, progress, abandon: reject };
    // In a task of its own, so that ending it by force leaves this call able to answer.
    setTimeout(() => void this.#run(request).then(resolve, reject));
    try {
      await promise;
      return undefined;
    } catch (error) {
      return this.#evaluator.tracebacks.describe(error);
    } finally {
      progress.end();
      this.#running = this.#answer = undefined;
      this.#evaluator.stop.reset();
    }
  }

  interrupt(): void {
    const { stop } = this.#evaluator;
    const running = this.#running;
    stop.request();
    if (running) setTimeout(() => running.abandon(new Interrupted()), UNWIND_MS);
    else stop.reset();
  }

  /** Shows an error that no cell is waiting for. */
  reportStray(error: unknown): void {
    if (error instanceof Interrupted) return;
    const text = `${this.#evaluator.tracebacks.describe(error).traceback.join('\n')}\n`;
    notebook.publish({ type: 'stream', content: { name: 'stderr', text: `In the background: ${text}` } });
  }

  answer(text: string): void {
    this.#answer?.(text);
  }

  complete(code: string, cursor: number): Promise<CompleteReply> {
    return this.#assistant.complete(code, cursor);
  }

  async help(code: string, cursor: number) {
    const text = await this.#assistant.help(code, cursor);
    return { found: text !== undefined, data: text ? { 'text/plain': text } : {}, metadata: {} };
  }

  isComplete(code: string) {
    return completeness(code);
  }

  openComm(id: string, target: string, data: Json): void {
    this.#views.open(id, target, data);
  }

  receiveComm(id: string, data: Json): void {
    this.#views.receive(id, data as PageMessage).catch((error: unknown) => this.reportStray(error));
  }

  closeComm(id: string): void {
    this.#views.close(id);
  }

  comms() {
    return Object.fromEntries(this.#views.comms.map((id) => [id, { target_name: VIEW_COMM_TARGET }]));
  }

  async #run(request: ExecuteRequest): Promise<void> {
    const { code, count, silent, storeHistory } = request;
    if (!silent) this.#views.beginCell(request);
    const { value } = await this.#evaluator.run(code, storeHistory ? `In[${count}]` : `In[unnumbered ${++this.#runs}]`);
    this.#assistant.remember(code);
    if (silent) return;
    const shown =
      value === undefined || isDisplayHandle(value) || (value instanceof Figure && this.#views.isShowing(value));
    if (!shown && !showLive(value)) {
      notebook.publish({
        type: 'execute_result',
        content: { data: await bundleOf(value), metadata: {}, execution_count: count },
      });
    }
    await Promise.all(this.#unfinished.splice(0));
    await this.#views.finishCell();
  }

  async #ask(prompt: string, password: boolean): Promise<string> {
    if (!this.#running?.request.allowInput)
      throw new Error('Nobody can answer: input() needs a cell that a person is running.');
    if (this.#answer) throw new Error('Another input() is still waiting. Await each in turn.');
    const answer = new Promise<string>((resolve) => (this.#answer = resolve));
    notebook.publish({ type: 'input_request', content: { prompt, password } });
    return answer.finally(() => (this.#answer = undefined));
  }
}
