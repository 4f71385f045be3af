import { once } from 'node:events';
import { getHeapStatistics } from 'node:v8';
import { parentPort } from 'node:worker_threads';

/** Work for a `TaskThread`. `send` hands a part of the result over, and resolves once that has been dealt with. */
export type Task<Input, Part, Result> = (
  input: Input,
  send: (part: Part) => Promise<void>,
) => Promise<Result>;

export interface Finished<Result> {
  readonly result: Result;
  readonly heapBytes: number;
}

export type TaskMessage<Part, Result> = { readonly part: Part } | Finished<Result>;

/**
 * Call it once, in the module that a `TaskThread` runs. An error loses its class on the way and ends the thread, so
 * return a refusal as a value.
 */
export function serveTask<Input, Part, Result>(task: Task<Input, Part, Result>): void {
  const port = parentPort;
  if (!port) throw new Error('A task runs in a TaskThread');
  const post = (message: TaskMessage<Part, Result>): void => port.postMessage(message);
  const send = async (part: Part): Promise<void> => {
    post({ part });
    await once(port, 'message');
  };
  const awaitInput = (): void =>
    void port.once('message', (input: Input) => {
      task(input, send).then(
        (result) => {
          awaitInput();
          post({ result, heapBytes: getHeapStatistics().used_heap_size });
        },
        (error: unknown) =>
          queueMicrotask(() => {
            throw error;
          }),
      );
    });
  awaitInput();
}
