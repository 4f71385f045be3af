import type { ServiceName } from '#contracts';

export interface Guard {
  /** The promise that must break without it. */
  readonly keeps: number;
  readonly service: ServiceName;
  /** The kind of fault that it guards against, if not the basic ones together. */
  readonly against?: string;
  /** For every service, where the guard is the only defence under these alone. */
  readonly settings?: Readonly<Record<string, string>>;
}

const BY_NAME = {
  'reservation-lock': { keeps: 1, service: 'mandate-policy' },
  'consumer-deduplication': { keeps: 4, service: 'ledger' },
  'paypal-idempotency-key': { keeps: 2, service: 'payment-executor' },
  'batch-membership': { keeps: 2, service: 'payment-executor' },
  'unknown-reservations': { keeps: 3, service: 'payment-executor' },
  'approval-signature': { keeps: 2, service: 'payment-executor' },
  'forgotten-attempts': { keeps: 3, service: 'payment-executor', against: 'failover' },
  'lost-topics': {
    keeps: 1,
    service: 'mandate-policy',
    against: 'restore_after_lost_topics',
    // A quiet partition of the new topic soon outgrows the old one, and then shows the restore by itself.
    settings: { OUTLAY_KAFKA_PARTITIONS: '1' },
  },
  'hole-detection': { keeps: 4, service: 'ledger', against: 'retention' },
  'obeying-stops': { keeps: 10, service: 'payment-executor', against: 'stop' },
  'sending-permit': { keeps: 10, service: 'payment-executor', against: 'stop' },
  'durable-stops': { keeps: 10, service: 'mandate-policy', against: 'failover' },
  'batch-numbers': { keeps: 2, service: 'payment-executor', against: 'snapshot' },
  'batch-numbers-of-a-copy': { keeps: 2, service: 'payment-executor', against: 'second_copy' },
  'refund-keys': { keeps: 2, service: 'payment-executor', against: 'snapshot_of_refunds' },
  'event-list': { keeps: 1, service: 'payment-executor', against: 'snapshot_across_rails' },
  'database-clock': { keeps: 1, service: 'mandate-policy', against: 'small_skews' },
  'refusal-pace': { keeps: 8, service: 'payment-executor', against: 'refused_agent' },
} satisfies Record<string, Guard>;

export type GuardName = keyof typeof BY_NAME;

export const GUARDS: Readonly<Record<string, Guard>> = BY_NAME;

/** Arguments for Node, with which a process runs without these guards. */
export function without(...guards: string[]): string[] {
  return ['--import', new URL(`../dist/removals/saboteur.js?${guards.join()}`, import.meta.url).href];
}
