import { randomUUID } from 'node:crypto';
import { isFinal } from '#contracts';
import { EventStore } from '#eventing';
import { PayPalClient } from '#paypal-client';
import * as holes from '../../../../libs/eventing/dist/consumer/holes.js';
import * as relay from '../../../../libs/eventing/dist/relay/outbox-relay.js';
import * as outbox from '../../../../libs/eventing/dist/relay/outbox.js';
import * as lostTopics from '../../../../libs/eventing/dist/restore/lost-topics.js';
import { offsetIn } from '../../../../libs/eventing/dist/restore/offsets.js';
import * as restoreStatus from '../../../../libs/eventing/dist/restore/restore-status.js';
import * as signature from '../../../../libs/signing/dist/signature.js';
import { Sequencer } from '../../../ledger/dist/chain/sequencer.js';
import { Versions } from '../../../mandate-policy/dist/decisions/writer.js';
import * as work from '../../../payment-executor/dist/executions/work.repository.js';
import * as results from '../../../payment-executor/dist/rules/apply-result.js';
import * as batches from '../../../payment-executor/dist/rules/batches.js';
import * as pauses from '../../../payment-executor/dist/rules/pauses.js';
import * as restores from '../../../payment-executor/dist/rules/restores.js';
import type { GuardName } from '../guards.js';
import { HISTORY_REMOVALS } from './history.js';
import { replace } from './replace.js';
import { STOP_REMOVALS } from './stops.js';

/** The compiler checks each against the services' own types, so a refactoring that outdates one fails the type check. */
export const REMOVALS: Readonly<Record<GuardName, () => void>> = {
  ...HISTORY_REMOVALS,
  ...STOP_REMOVALS,

  /** One agent's refused payouts are halved and sent again at once. */
  'refusal-pace'() {
    replace(pauses, 'agentRefused', () => () => ({ until: 0 }));
  },

  /** A batch is appended wherever its streams end by now, so a replica with a stale state no longer loses. */
  'reservation-lock'() {
    replace(
      EventStore.prototype,
      'expect',
      () =>
        function (this: EventStore, tx, streamIds) {
          return this.lock(tx, streamIds);
        },
    );
    replace(Versions.prototype, 'claim', () => () => () => Promise.resolve());
  },

  'consumer-deduplication'() {
    // Filed under a new id, a record escapes the ledger's own check.
    replace(
      Sequencer.prototype,
      'append',
      (append) =>
        function (this: Sequencer, tx, size, events) {
          const misfiled = events.map((each) => ({ ...each, event: { ...each.event, id: randomUUID() } }));
          return append.call(this, tx, size, misfiled);
        },
    );
  },

  'paypal-idempotency-key'() {
    replace(
      PayPalClient.prototype,
      'sendPayout',
      (sendPayout) =>
        function (this: PayPalClient, request, notAfter) {
          const body = JSON.stringify(JSON.parse(request.body), (name, value: unknown) =>
            name === 'sender_batch_id' ? undefined : value,
          );
          return sendPayout.call(this, { ...request, body }, notAfter);
        },
    );
  },

  /** A payout that may have been sent is sent again under a new key. */
  'batch-membership'() {
    replace(
      batches,
      'boundKeyOf',
      () =>
        ({ state }) =>
          state.openAttempts.length > 0 ? `batch-${randomUUID()}` : undefined,
    );
    replace(work, 'lockBatchMembers', () => () => Promise.resolve([]));
  },

  'unknown-reservations'() {
    replace(results, 'applyResult', (applyResult) => (execution, result) => {
      const isOpen =
        !isFinal(execution.status) && execution.state.openAttempts.some((open) => open === result.attempt);
      if (isOpen && result.kind === 'unknown') execution.record({ status: 'failed', detail: result.detail });
      else applyResult(execution, result);
    });
  },

  'approval-signature'() {
    replace(signature, 'isSignedBy', () => () => true);
  },

  /** It sends before the broker has the attempt, and believes a recovered database that shows none. */
  'forgotten-attempts'() {
    replace(outbox, 'publicationOf', () => () => Promise.resolve('published'));
    replace(restores, 'presumeSentIfRestored', () => () => undefined);
  },

  /** The offsets of the old topic are believed of the new one, by the writer and by the consumer. */
  'lost-topics'() {
    replace(lostTopics, 'hasLostTopic', () => () => false);
    replace(relay, 'isNewTopic', () => () => false);
    replace(
      restoreStatus,
      'unnotedTail',
      () => (noted, ranges) =>
        ranges.map((range) => ({ ...range, low: Math.max(range.low, offsetIn(noted, range)) })),
    );
    replace(holes, 'forgetOffset', () => () => Promise.resolve());
    // The other services still notice, and fill their topics again, which would show the restore in a second way.
    replace(restoreStatus, 'findLostConsumption', () => () => Promise.resolve(undefined));
  },

  'hole-detection'() {
    replace(holes, 'noteFirstOffset', (noteFirstOffset) => async (sql, topic, partition, first) => {
      if (first === 0) await noteFirstOffset(sql, topic, partition, first);
    });
  },
};
