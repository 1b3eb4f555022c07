import { attachWorkletSources } from '../../filters/worklet/transform.ts';
import { rewriteCell, type CellRuntime } from './rewrite.ts';
import { Interrupted, Stop } from './stop.ts';
import { asModule, CellSyntaxError, stripTypes } from './syntax.ts';
import { Tracebacks } from './traceback.ts';
import { Variables } from './variables.ts';

/** All that the evaluator needs from Node or from a browser's worker. */
export interface EvaluatorHost {
  /** One integer, which the host sets to 1 to stop a busy loop. */
  stopFlag: Int32Array;
  import(specifier: string, options?: ImportCallOptions): Promise<object>;
  inspect(value: unknown): string;
}

/** Runs TypeScript cells in one scope. */
export class Evaluator {
  readonly stop: Stop;
  readonly tracebacks: Tracebacks;
  readonly variables: Variables;

  constructor(host: EvaluatorHost, scope: Record<string, unknown>) {
    const stop = (this.stop = new Stop(host.stopFlag));
    const tracebacks = (this.tracebacks = new Tracebacks((value) => host.inspect(value)));
    const runtime: CellRuntime = {
      async import(specifier, options, names = []) {
        const module = await host.import(String(specifier), options);
        const missing = names.find((name) => !(name in module));
        if (missing === undefined) return module;
        throw new SyntaxError(`'${specifier}' has no export named '${missing}'. If it is a type, use 'import type'.`);
      },
      wait: (value, cell, line) =>
        stop.wait(value).catch((error: unknown) => {
          tracebacks.note(error, cell, line);
          throw error;
        }),
      each: (items) => stop.each(items),
      halt() {
        throw new Interrupted();
      },
    };
    this.variables = new Variables({ ...scope, __cell: runtime, __stop: stop.flag });
  }

  /** Gives the value of the cell's last expression, boxed because a Pipeline must not be awaited. */
  async run(cell: string, name: string): Promise<{ value: unknown }> {
    this.tracebacks.remember(name, cell);
    let module;
    try {
      module = asModule(cell);
    } catch (error) {
      if (error instanceof CellSyntaxError) this.tracebacks.note(error, name, error.line);
      throw error;
    }
    // Worklets get their source first, so their compiler never sees the polling in loops.
    const { code, declared } = rewriteCell(stripTypes(attachWorkletSources(module, name).code), name);
    this.variables.declare(declared);
    const body = this.variables.evaluate(code) as () => Promise<[unknown] | undefined>;
    const [value] = (await body()) ?? [];
    return { value: value instanceof Promise ? await this.stop.wait(value) : value };
  }
}
