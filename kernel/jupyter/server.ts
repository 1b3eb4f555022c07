import type { Remote } from 'comlink';
import type { Json, Output, SessionApi } from '../api.ts';
import { Broadcast } from './broadcast.ts';
import { PROTOCOL_VERSION, type Message, type Respond, type Transport } from './protocol.ts';

export interface Lifecycle {
  version: string;
  /** What the cells run on. */
  runtime: string;
  interrupt(): void;
  shutDown(): void;
}

/** Answers Jupyter's requests. Only cells queue: everything else is handled as it arrives. */
export class Server {
  readonly #transport: Transport;
  readonly #broadcast: Broadcast;
  readonly #session: Remote<SessionApi>;
  readonly #lifecycle: Lifecycle;
  /** The first is running. */
  readonly #queue: { request: Message; respond: Respond }[] = [];
  /** Output that arrives between cells belongs to the last one. */
  #lastCell: Message | undefined;
  #count = 0;

  constructor(transport: Transport, session: Remote<SessionApi>, lifecycle: Lifecycle) {
    this.#transport = transport;
    this.#broadcast = new Broadcast(transport);
    this.#session = session;
    this.#lifecycle = lifecycle;
  }

  handle(request: Message, respond: Respond): void {
    if (request.header.msg_type === 'input_reply') void this.#session.answer(request.content.value as string);
    else if (request.header.msg_type !== 'execute_request') void this.#answer(request, respond);
    else if (this.#queue.push({ request, respond }) === 1) void this.#runQueue();
  }

  publish(output: Output): void {
    if (output.type === 'stream') this.#broadcast.print(output.content.name, output.content.text, this.#lastCell);
    else if (output.type === 'input_request') {
      this.#broadcast.flush();
      this.#transport.ask(output.content, this.#queue[0].request);
    } else if ('comm_id' in output.content) {
      this.#broadcast.send(output.type, output.content, undefined, 'buffers' in output ? output.buffers : []);
    } else this.#broadcast.send(output.type, output.content, this.#lastCell);
  }

  async #runQueue(): Promise<void> {
    while (this.#queue.length > 0) {
      const { request, respond } = this.#queue[0];
      this.#status('busy', request);
      const reply = await this.#execute(request).catch(errorReply);
      this.#broadcast.flush();
      respond({ ...reply, execution_count: this.#count });
      this.#status('idle', request);
      this.#queue.shift();
      if (reply.status === 'ok' || request.content.silent || request.content.stop_on_error === false) continue;
      for (const skipped of this.#queue.splice(0)) {
        this.#status('busy', skipped.request);
        skipped.respond({ status: 'aborted' });
        this.#status('idle', skipped.request);
      }
    }
  }

  async #execute(request: Message): Promise<Json> {
    const { code, silent = false, store_history = true } = request.content as Partial<ExecuteContent>;
    if (typeof code !== 'string') throw new TypeError('An execute request needs code.');
    if (!silent) {
      if (store_history) this.#count++;
      this.#lastCell = request;
      this.#broadcast.send('execute_input', { code, execution_count: this.#count }, request);
    }
    const { cellId, deletedCells } = request.metadata as { cellId?: string; deletedCells?: string[] };
    const allowInput = request.content.allow_stdin === true;
    const failure = await this.#session.execute({
      code,
      count: this.#count,
      silent,
      storeHistory: store_history && !silent,
      allowInput,
      cellId,
      deletedCells,
    });
    if (!failure) return { status: 'ok', user_expressions: {}, payload: [] };
    if (!silent) this.#broadcast.send('error', failure, request);
    return { status: 'error', ...failure };
  }

  async #answer(request: Message, respond: Respond): Promise<void> {
    const type = request.header.msg_type;
    // A drag sends many messages, and each would make the notebook's indicator flicker.
    if (type !== 'comm_msg') this.#status('busy', request);
    const reply = await this.#reply(type, request.content).catch(errorReply);
    if (type.endsWith('_request')) respond({ status: 'ok', ...reply });
    this.#status('idle', request);
    // A notebook shows the last status that it heard, and a cell may still be running.
    if (this.#queue.length > 0) this.#status('busy', this.#queue[0].request);
    if (type === 'shutdown_request') this.#lifecycle.shutDown();
  }

  async #reply(type: string, content: Json): Promise<object | void> {
    const session = this.#session;
    const comm = content.comm_id as string;
    switch (type) {
      case 'kernel_info_request':
        return kernelInfo(this.#lifecycle);
      case 'complete_request':
        return session.complete(content.code as string, content.cursor_pos as number);
      case 'is_complete_request': {
        const status = await session.isComplete(content.code as string);
        return status === 'incomplete' ? { status, indent: '' } : { status };
      }
      case 'inspect_request':
        return session.help(content.code as string, content.cursor_pos as number);
      case 'history_request':
        return { history: [] };
      case 'comm_info_request': {
        const comms = Object.entries(await session.comms());
        const wanted = comms.filter(([, { target_name }]) => target_name === (content.target_name ?? target_name));
        return { comms: Object.fromEntries(wanted) };
      }
      case 'comm_open':
        return session.openComm(comm, content.target_name as string, (content.data ?? {}) as Json);
      case 'comm_msg':
        return session.receiveComm(comm, (content.data ?? {}) as Json);
      case 'comm_close':
        return session.closeComm(comm);
      case 'interrupt_request':
        return this.#lifecycle.interrupt();
      case 'shutdown_request':
        return { restart: content.restart === true };
      default:
        throw new Error(`This kernel does not answer ${type}.`);
    }
  }

  #status(state: 'busy' | 'idle', request: Message): void {
    this.#broadcast.send('status', { execution_state: state }, request);
  }
}

interface ExecuteContent {
  code: unknown;
  silent: boolean;
  store_history: boolean;
}

function errorReply(error: Error): Json {
  return { status: 'error', ename: error.name, evalue: error.message, traceback: [String(error)] };
}

function kernelInfo({ version, runtime }: Lifecycle): Json {
  return {
    protocol_version: PROTOCOL_VERSION,
    implementation: 'isoflux',
    implementation_version: version,
    language_info: {
      name: 'typescript',
      version: '6.0',
      mimetype: 'application/typescript',
      file_extension: '.ts',
      codemirror_mode: 'typescript',
      pygments_lexer: 'typescript',
    },
    banner: `Isoflux ${version}: TypeScript on ${runtime}`,
    help_links: [],
  };
}
