import { randomUUID } from 'node:crypto';
import type { Sql } from '#eventing';
import { StoredState } from '../../../mandate-policy/dist/state/stored-state.js';
import { LostPaymentsService } from '../../../payment-executor/dist/dispatch/lost-payments.service.js';
import * as batches from '../../../payment-executor/dist/rules/batches.js';
import * as executionState from '../../../payment-executor/dist/rules/execution-state.js';
import { replace } from './replace.js';

function randomBatchIds(): void {
  replace(
    batches,
    'startPayouts',
    (startPayouts) => (call, _next, conditions) => startPayouts(call, `batch-${randomUUID()}`, conditions),
  );
}

/** The guards against a database or a clock that is not where it should be. */
export const HISTORY_REMOVALS = {
  'batch-numbers': randomBatchIds,
  'batch-numbers-of-a-copy': randomBatchIds,

  'refund-keys'(): void {
    replace(executionState, 'approvalOf', (approvalOf) => (event) => ({
      ...approvalOf(event),
      retryKey: undefined,
    }));
  },

  'event-list'(): void {
    replace(LostPaymentsService.prototype, 'compare', () => () => Promise.resolve());
  },

  /** The rules read the replica's clock. */
  'database-clock'(): void {
    replace(
      StoredState.prototype,
      'readMandates',
      (read) =>
        function (this: StoredState, sql, records) {
          const query: Sql['query'] = async <Row>(text: string, values?: readonly unknown[]) =>
            (await sql.query<Row>(text, values)).map((row) =>
              text.includes('AS now') ? { ...row, now: new Date() } : row,
            );
          return read.call(this, { query }, records);
        },
    );
  },
};
