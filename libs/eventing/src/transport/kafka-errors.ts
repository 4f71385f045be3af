import { setTimeout as sleep } from 'node:timers/promises';

const COORDINATOR_NOT_READY = [
  'GROUP_LOAD_IN_PROGRESS',
  'GROUP_COORDINATOR_NOT_AVAILABLE',
  'NOT_COORDINATOR_FOR_GROUP',
];
const COORDINATOR_ATTEMPTS = 10;

function hasType(error: unknown, types: readonly string[]): boolean {
  const { type = '', cause } = error as { type?: string; cause?: unknown };
  return types.includes(type) || (cause !== undefined && hasType(cause, types));
}

export const isTooLarge = (error: unknown): boolean =>
  hasType(error, ['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE']);

/** A broker that has just started refuses calls about a group for a moment, and kafkajs does not repeat them. */
export async function withCoordinator<Result>(work: () => Promise<Result>, pauseMs = 500): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (attempt === COORDINATOR_ATTEMPTS || !hasType(error, COORDINATOR_NOT_READY)) throw error;
      await sleep(pauseMs);
    }
  }
}
