import type { FastifyReply } from 'fastify';
import { Problem } from './problem.js';

/** Aborts if the connection closes before the answer. Its reason is a problem, so that it is not logged as our failure. */
export function whenCallerLeaves({ raw }: FastifyReply): AbortSignal {
  const leaving = new AbortController();
  const check = (): void => {
    if (!raw.writableFinished)
      leaving.abort(new Problem(400, 'invalid-request', 'The caller left before the answer.'));
  };
  if (raw.destroyed) check();
  else raw.once('close', check);
  return leaving.signal;
}
