import { randomUUID } from 'node:crypto';
import {
  EVENT_CATALOG,
  newestTypeOf,
  sourceOf,
  type LedgerReport,
  type EventType,
  type ServiceName,
} from '#contracts';
import { canonicalJson, generateSigningKeyPem, readSigningKey, signText } from '#signing';
import type { SignedText, SigningKey } from '#signing';
import * as proofs from './index.js';

export const ORIGIN = 'outlay/test';
export const newKey = (): SigningKey => readSigningKey(generateSigningKeyPem());
export const verifierOf = (key: SigningKey) =>
  proofs.readVerifierKey(proofs.verifierKeyOf(ORIGIN, key.publicJwk));
export const KEYS: Record<ServiceName, SigningKey> = {
  ledger: newKey(),
  gateway: newKey(),
  'mandate-policy': newKey(),
  'payment-executor': newKey(),
  reconciliation: newKey(),
};
export const LEDGER_KEYS = [verifierOf(KEYS.ledger)];

const by = { id: 'key-1', name: 'admin', role: 'admin' };
const ACCOUNT = 'shop@example.com';

/** Writes events as the services do, each in its stream and under its writer's key. */
export class History {
  readonly events: SignedText[] = [];
  timeMs = Date.parse('2027-01-01T00:00:00Z');
  private readonly positions = new Map<string, number>();

  constructor(
    readonly keys = KEYS,
    private readonly versions: 'first' | 'current' = 'first',
  ) {}

  add(service: ServiceName, streamid: string, type: string, data: unknown): SignedText {
    const streamposition = (this.positions.get(service + streamid) ?? 0) + 1;
    this.positions.set(service + streamid, streamposition);
    const time = new Date(this.timeMs++).toISOString();
    const envelope = { specversion: '1.0', id: randomUUID(), source: sourceOf('test', service), time };
    const event = {
      ...envelope,
      type: EVENT_CATALOG.has(type)
        ? type
        : (this.versions === 'current' && newestTypeOf(type as EventType)) || `outlay.${type}.v1`,
      streamid,
      streamposition,
      partitionkey: 'root',
      data,
    };
    const signed = signText(canonicalJson(event), this.keys[service]);
    this.events.push(signed);
    return signed;
  }

  announceKeys(): this {
    for (const [service, key] of Object.entries(this.keys))
      this.add('ledger', key.kid, 'ledger.key-recorded', { service, publicKey: key.publicJwk });
    return this;
  }

  policy(type: string, data: object): SignedText {
    return this.add('mandate-policy', 'root', type, { rootId: 'root', ...data });
  }

  register(changes: object = {}, mandateId = 'root'): this {
    const terms = {
      agent: 'buyer',
      currency: 'EUR',
      maxPerPayment: '40.00',
      maxTotal: '100.00',
      payees: [{ id: 'shop', name: 'The Shop', rail: 'payout', account: ACCOUNT }],
      audiences: ['office'],
      intents: ['purchase'],
      validFrom: '2026-01-01T00:00:00Z',
      validUntil: '2028-01-01T00:00:00Z',
      ...changes,
    };
    this.policy('mandate.registered', { mandateId, issuer: 'own', terms, jws: 'a.b.c', by });
    return this;
  }

  openTask(mandateId: string, terms: object): void {
    this.policy('task.opened', { mandateId, parentId: 'root', task: 'paper', terms, by });
  }

  decide(
    type: 'approved' | 'held' | 'denied',
    paymentId: string,
    amount: string,
    more: object = {},
  ): SignedText {
    const { mandateId = 'root', account = ACCOUNT, ...rest } = more as Record<string, string>;
    const budget = { total: '100.00', reserved: '0.00', spent: '0.00', remaining: '100.00' };
    const instruction = {
      amount,
      currency: 'EUR',
      rail: 'payout',
      payeeId: 'shop',
      payeeName: 'The Shop',
      account,
    };
    const until = '2028-01-01T00:00:00Z';
    const details = {
      approved: { instruction, deadline: until },
      held: { instruction, expiresAt: until, approvalAbove: '1.00' },
      denied: { breaches: [{ rule: 'amount', reason: 'per_payment', message: 'Too much.' }] },
    };
    return this.policy(`payment.${type}`, {
      paymentId,
      agent: 'buyer',
      keyId: 'key-2',
      proposal: { mandateId, amount, currency: 'EUR', payee: 'shop' },
      standings: [...new Set(['root', mandateId])].map((id) => ({ mandateId: id, budget })),
      idempotency: { keyHash: paymentId, bodyHash: paymentId },
      ...details[type],
      ...rest,
    });
  }

  outcome(paymentId: string, amount: string, status = 'paid', account = ACCOUNT): SignedText {
    return this.add('payment-executor', paymentId, 'payment.outcome-recorded', {
      paymentId,
      rootId: 'root',
      outcome: { status, paypalIds: { payoutItemId: `ITEM-${paymentId}` } },
      transfer: { amount, currency: 'EUR', account },
    });
  }

  book(paymentId: string, status = 'paid'): void {
    this.policy('payment.booked', { paymentId, outcome: { status, paypalIds: {} }, outcomePosition: 1 });
  }

  pay(paymentId: string, amount: string, status = 'paid'): this {
    this.decide('approved', paymentId, amount);
    this.outcome(paymentId, amount, status);
    this.book(paymentId, status);
    return this;
  }
}

export function chain(events: readonly SignedText[]): string[] {
  let prev = proofs.FIRST_LINK;
  return events.map((event, index) => {
    const record = proofs.toRecord(event, index, prev);
    prev = proofs.leafHash(record);
    return record;
  });
}

export function checkpointOf(records: readonly string[], key = KEYS.ledger): string {
  const tree = new proofs.Frontier();
  for (const record of records) tree.append(proofs.leafHash(record));
  return proofs.signCheckpoint({ origin: ORIGIN, size: tree.size, root: tree.root() }, [key.privateKey]);
}

export function endOf(records: readonly string[], earlierSizes: number[] = []): string {
  const earlier = earlierSizes.map((size) => checkpointOf(records.slice(0, size)));
  const last = proofs.leafHash(records.at(-1) ?? '');
  return proofs.toExportEnd({ checkpoint: checkpointOf(records), earlier, last });
}

export const exportOf = (records: readonly string[]): string[] => [...records, endOf(records)];

export function verify(lines: string[], options: Partial<proofs.VerifyOptions> = {}): Promise<LedgerReport> {
  return proofs.verifyLines([lines], { keys: LEDGER_KEYS, ...options });
}

/** Each fault as `kind first-last`, or `kind` where no record of the ledger is meant. */
export function named({ faults }: Pick<LedgerReport, 'faults'>): string[] {
  return faults.map(({ kind, first, last }) => (first === undefined ? kind : `${kind} ${first}-${last}`));
}

export const withOtherTime = (text: string): string => text.replace('"time":"20', '"time":"19');
