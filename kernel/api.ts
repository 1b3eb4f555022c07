// What a host's Jupyter plumbing and the session say to each other. Everything here can cross between threads.
import type { Failure } from './evaluate/traceback.ts';

export type Json = Record<string, unknown>;
/** One value in several forms, by MIME type. */
export type Bundle = Record<string, unknown>;

export interface ExecuteRequest {
  code: string;
  count: number;
  silent: boolean;
  storeHistory: boolean;
  allowInput: boolean;
  /** Known in JupyterLab, where it lets a cell's earlier views be released. */
  cellId?: string;
  deletedCells?: string[];
}

interface Displayed {
  data: Bundle;
  metadata: Json;
  transient?: { display_id: string };
}

/** A message for the notebook. Buffers are handed over: the sender may not use them again. */
export type Output =
  | { type: 'stream'; content: { name: 'stdout' | 'stderr'; text: string } }
  | { type: 'display_data' | 'update_display_data'; content: Displayed }
  | { type: 'execute_result'; content: Displayed & { execution_count: number } }
  | { type: 'clear_output'; content: { wait: boolean } }
  | { type: 'input_request'; content: { prompt: string; password: boolean } }
  | { type: 'comm_msg' | 'comm_close'; content: { comm_id: string; data: object }; buffers?: Uint8Array[] };

export type Publish = (output: Output) => void;

/** What to transfer when an output goes to another thread. */
export const handOver = (output: Output): ArrayBuffer[] =>
  ('buffers' in output && output.buffers?.map(({ buffer }) => buffer as ArrayBuffer)) || [];

export const INSPECT_OPTIONS = { breakLength: 100, depth: 3 };

export interface CompleteReply {
  matches: string[];
  cursor_start: number;
  cursor_end: number;
  metadata: Json;
}

/** Positions count code points, as in the protocol. */
export interface SessionApi {
  /** One at a time. Gives nothing on success. */
  execute(request: ExecuteRequest): Promise<Failure | undefined>;
  interrupt(): void;
  /** Answers the latest `input_request`. */
  answer(text: string): void;
  complete(code: string, cursor: number): Promise<CompleteReply>;
  help(code: string, cursor: number): Promise<{ found: boolean; data: Bundle; metadata: Json }>;
  isComplete(code: string): 'complete' | 'incomplete' | 'invalid';
  openComm(id: string, target: string, data: Json): void;
  receiveComm(id: string, data: Json): void;
  closeComm(id: string): void;
  /** The target of each open comm, by id. */
  comms(): Record<string, { target_name: string }>;
}
