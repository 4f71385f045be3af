import { randomUUID } from 'node:crypto';
import type { Mandate, Payment, Terms } from '#contracts';
import type { Answer, Api } from '../api.js';

/** Most tests pay one amount again and again, and mean it. */
let mayRepeat = true;

/** For the rest of a spec that registers terms with an earlier release, which would refuse `repeatWindow`. */
export function keepToReleasedTerms(): void {
  mayRepeat = false;
}

export function officeTerms(agent: string, changes: object = {}): Terms {
  return {
    agent,
    currency: 'EUR',
    maxPerPayment: '40.00',
    maxTotal: '100.00',
    payees: [
      { id: 'bookshop', name: 'The Corner Bookshop', rail: 'payout', account: `${agent}@shop.example.com` },
    ],
    audiences: ['office'],
    intents: ['purchase'],
    ...(mayRepeat && { repeatWindow: 'PT0S' }),
    validFrom: '2020-01-01T00:00:00Z',
    validUntil: '2100-01-01T00:00:00Z',
    ...changes,
  };
}

/** An agent's key and one of its mandates. */
export class Agent {
  constructor(
    readonly api: Api,
    readonly mandate: Mandate,
  ) {}

  /** The account of the mandate's first payee, which no other test pays. */
  get receiver(): string | undefined {
    return this.mandate.payees[0]?.account;
  }

  proposal(amount: unknown, changes: object = {}): object {
    const { id: mandateId, currency, payees } = this.mandate;
    return {
      mandateId,
      amount,
      currency,
      payee: payees[0]?.id,
      audience: 'office',
      intent: 'purchase',
      ...changes,
    };
  }

  pay(
    amount: unknown,
    changes: object = {},
    { key = randomUUID(), wait = 0 }: { key?: string; wait?: number } = {},
  ): Promise<Answer<Payment>> {
    return this.api.post(`/v1/payments${wait ? `?wait=${wait}` : ''}`, this.proposal(amount, changes), {
      'idempotency-key': key,
    });
  }

  async budget(): Promise<Mandate['budget']> {
    return (await this.api.must<Mandate>('GET', `/v1/mandates/${this.mandate.id}`)).budget;
  }

  async openTask(terms: object = {}): Promise<Agent> {
    const path = `/v1/mandates/${this.mandate.id}/tasks`;
    const task = await this.api.must<Mandate & { key: string }>('POST', path, { task: 'errand', ...terms });
    return new Agent(this.api.withKey(task.key), task);
  }
}
