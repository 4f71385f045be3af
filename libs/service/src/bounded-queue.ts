import pLimit from 'p-limit';
import { Problem } from './http/problem.js';

/** Runs work that takes much memory one at a time, and refuses it once too much waits. */
export function boundedQueue(
  most: number,
  what: string,
): <Result>(work: () => Promise<Result>) => Promise<Result> {
  const oneAtATime = pLimit(1);
  return (work) =>
    oneAtATime.activeCount + oneAtATime.pendingCount >= most
      ? Promise.reject(Problem.unavailable(`${most} ${what} are waiting. Ask again shortly.`))
      : oneAtATime(work);
}
