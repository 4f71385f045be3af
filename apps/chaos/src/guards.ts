import type { ServiceName } from '#contracts';

export interface Guard {
  /** The promise that must break without it. */
  readonly keeps: number;
  readonly service: ServiceName;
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
        file: 'decisions/sitting.js',
        find: /(const locking = .*;)\s+(const reading = .*;)/,
        put: '$2 $1',
      },
    ],
  },
  'consumer-deduplication': {
    keeps: 4,
    service: 'ledger',
    // The ledger has a second check and a constraint behind the inbox, so all three go.
    removal: [
      { file: 'eventing/dist/consumer.js', find: /unseen\.delete\(event\.id\)/, put: 'true' },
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
        file: 'payment-executor/dist/rails.js',
        find: /return this\.payOut\(request,/,
        put: `return this.payOut({ ...request, body: request.body.replace(/"sender_batch_id":"[^"]*"/, '') },`,
      },
    ],
  },
  'unknown-reservations': {
    keeps: 3,
    service: 'payment-executor',
    removal: [
      {
        file: 'rules/hear.js',
        find: /status: 'unknown', detail: report\.detail/,
        put: "status: 'failed', detail: report.detail",
      },
    ],
  },
  'approval-signature': {
    keeps: 2,
    service: 'payment-executor',
    removal: [
      {
        file: 'signing/dist/signature.js',
        find: /return verifyInPool\(/,
        put: 'return true || verifyInPool(',
      },
    ],
  },
};
