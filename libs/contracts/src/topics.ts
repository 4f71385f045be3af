export const SERVICES = [
  'gateway',
  'mandate-policy',
  'payment-executor',
  'ledger',
  'reconciliation',
] as const;
export type ServiceName = (typeof SERVICES)[number];

/** Each topic has one writer. A message signed by any other service is set aside. */
export const TOPIC_WRITERS = {
  access: 'gateway',
  mandates: 'mandate-policy',
  'decisions.approved': 'mandate-policy',
  payments: 'payment-executor',
  alerts: 'ledger',
  observations: 'reconciliation',
  findings: 'reconciliation',
} as const satisfies Record<string, ServiceName>;

export type Topic = keyof typeof TOPIC_WRITERS;
export const TOPICS = Object.keys(TOPIC_WRITERS) as readonly Topic[];

/** The topics that hold each event once: `decisions.approved` only repeats part of `mandates`. */
export const RECORD_TOPICS: readonly Topic[] = TOPICS.filter((topic) => topic !== 'decisions.approved');
