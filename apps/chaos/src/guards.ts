import type { ServiceName } from '#contracts';

export interface Guard {
  /** The promise that must break without it. */
  readonly keeps: number;
  readonly service: ServiceName;
  /** The kind of fault that it guards against, if the basic ones do not include it. */
  readonly against?: string;
  /** For every service, where the guard is the only defence under these alone. */
  readonly settings?: Readonly<Record<string, string>>;
  /** Changes to the built code, made in memory as it is loaded: the product has no switch for any of this. */
  readonly removal: readonly { readonly file: string; readonly find: RegExp; readonly put: string }[];
}

export const GUARDS: Readonly<Record<string, Guard>> = {
  'reservation-lock': {
    keeps: 1,
    service: 'mandate-policy',
    // The budget is read before the lock is taken.
    removal: [
      {
        file: 'decisions/decision-batch.js',
        find: /(const locking = .*;)\s+(const reading = .*;)/,
        put: '$2 $1',
      },
    ],
  },
  'consumer-deduplication': {
    keeps: 4,
    service: 'ledger',
    // The check within a batch, the ledger's own, and the constraint behind it.
    removal: [
      { file: 'consumer/consumer.js', find: /unseen\.delete\(event\.id\)/, put: 'true' },
      { file: 'chain/sequencer.js', find: /!chained\.has\(event\.id\.toLowerCase\(\)\)/, put: 'true' },
      {
        file: 'chain/sequencer.js',
        find: /(index, )\(\{ event \}\) => event\.id,/,
        put: '$1() => randomUUID(),',
      },
    ],
  },
  'paypal-idempotency-key': {
    keeps: 2,
    service: 'payment-executor',
    removal: [
      {
        file: 'rails/payout.js',
        find: /paypal\.sendPayout\(request,/,
        put: `paypal.sendPayout({ ...request, body: request.body.replace(/"sender_batch_id":"[^"]*"/, '') },`,
      },
    ],
  },
  'batch-membership': {
    keeps: 2,
    service: 'payment-executor',
    // A payout that may have been sent joins whichever batch is next, and is sent under that batch's key.
    removal: [
      {
        file: 'rules/batches.js',
        find: /const key = boundKeyOf\(payout\.execution\)/,
        put: 'const key = undefined',
      },
      { file: 'rules/execution-state.js', find: /const isSameCall = /, put: "$&operation !== 'payout' && " },
    ],
  },
  'unknown-reservations': {
    keeps: 3,
    service: 'payment-executor',
    removal: [
      {
        file: 'rules/apply-result.js',
        find: /status: 'unknown', detail: result\.detail/,
        put: "status: 'failed', detail: result.detail",
      },
    ],
  },
  'approval-signature': {
    keeps: 2,
    service: 'payment-executor',
    removal: [
      {
        file: 'signing/dist/signature.js',
        find: /sodium\.crypto_sign_verify_detached\(/,
        put: 'Boolean(',
      },
    ],
  },
  'forgotten-attempts': {
    keeps: 3,
    service: 'payment-executor',
    against: 'failover',
    // It sends before the broker has the attempt, and believes a recovered database that shows none.
    removal: [
      { file: 'dispatch/dispatch.worker.js', find: /!\(await clearance\.isPublished\)/, put: 'false' },
      { file: 'rules/plan.js', find: /recoveredAt === undefined \|\|/, put: 'true ||' },
    ],
  },
  'lost-topics': {
    keeps: 1,
    service: 'mandate-policy',
    against: 'restore_after_lost_topics',
    // A quiet partition of the new topic soon outgrows the old one, and then shows the restore by itself.
    settings: { OUTLAY_KAFKA_PARTITIONS: '1' },
    // The offsets of the old topic are believed of the new one, by the writer and by the consumer.
    removal: [
      {
        file: 'restore/lost-topics.js',
        find: /return offsets\.some\(/,
        put: 'return false && offsets.some(',
      },
      { file: 'outbox/outbox-relay.js', find: /const isNewTopic = /, put: '$&false && ' },
      { file: 'restore/restore-status.js', find: /(offsetIn\(noted, range\)), range\.high - 1/, put: '$1' },
      { file: 'consumer/holes.js', find: /SET next_offset = 0/g, put: 'SET next_offset = next_offset' },
      // The other services still notice, and fill their topics again, which would show the restore in a second way.
      {
        file: 'restore/restore-status.js',
        find: /return committed\.some\(/,
        put: 'return false && committed.some(',
      },
    ],
  },
  'hole-detection': {
    keeps: 4,
    service: 'ledger',
    against: 'retention',
    removal: [{ file: 'consumer/holes.js', find: /WHERE missing > 0/, put: 'WHERE false' }],
  },
};
