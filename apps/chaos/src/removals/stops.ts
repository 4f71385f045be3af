import * as durability from '../../../../libs/eventing/dist/relay/durability.js';
import type { Sql } from '#eventing';
import * as sendingState from '../../../payment-executor/dist/executions/payout-state.repository.js';
import * as directive from '../../../payment-executor/dist/rules/directive.js';
import { replace } from './replace.js';

/** The permit is renewed just before each look at it. */
const permitted = (sql: Sql): Promise<unknown> =>
  sql.query(`UPDATE payout_state SET permitted_until = now() + interval '1 minute'`);

/** The guards of promise 10. */
export const STOP_REMOVALS = {
  /** The executor takes note of no stop that names payments. */
  'obeying-stops'(): void {
    replace(
      directive,
      'evolveDirective',
      (evolve) => (before, event) => (event.type === 'sending.stopped' ? before : evolve(before, event)),
    );
  },

  /** The executor sends whether or not it has lately heard of the stops. */
  'sending-permit'(): void {
    replace(sendingState, 'lockSendingState', (lock) => async (tx, hasBroker) => {
      await permitted(tx);
      return lock(tx, hasBroker);
    });
  },

  /** A stop is confirmed while it is still in the outbox. */
  'durable-stops'(): void {
    replace(durability, 'awaitDurability', () => () => Promise.resolve(undefined));
  },
};
