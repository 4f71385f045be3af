import { randomUUID } from 'node:crypto';
import type { Evidence, Mandate, NewApiKey, Payment, Proposal } from '#contracts';
import { Gateway, type Access } from '../gateway.js';

export const SHOP_PAGE: Evidence = {
  source: 'https://bookshop.example/office',
  text: 'The Corner Bookshop. Ream of A4 paper: 6,40 EUR. Laser printer: 89,90 EUR.',
};

const AGENT = 'office-buyer';
const YEAR_MS = 365 * 86_400_000;

/** What a later start needs to offer a payment to try. */
export interface DemoAgent {
  readonly key: string;
  readonly mandateId: string;
}

export function purchaseUnder(mandateId: string, amount: string): Proposal {
  return { mandateId, amount, currency: 'EUR', payee: 'bookshop', audience: 'office', intent: 'purchase' };
}

/** A scene checks what it is about to claim, so the demo fails where the product does. */
export function ensure(holds: unknown, claim: string): asserts holds {
  if (!holds) throw new Error(`The demo failed: it expected that ${claim}.`);
}

/** An admin, an agent with a mandate, and the simulator's controls. Scenes use only the public API. */
export class Stage {
  private constructor(
    readonly access: Access,
    readonly admin: Gateway,
    readonly agent: Gateway,
    readonly simulator: Gateway,
    readonly mandate: Mandate,
    readonly openedAt: Date,
  ) {}

  static async open(access: Access): Promise<Stage> {
    ensure(access.simulatorUrl, 'PayPal is the simulator');
    const openedAt = new Date();
    const admin = new Gateway(access.url, access.adminKey);
    const { key } = await admin.post<NewApiKey>('/v1/keys', { name: AGENT, role: 'agent' });
    const mandate = await admin.post<Mandate>('/v1/mandates', {
      agent: AGENT,
      currency: 'EUR',
      maxPerPayment: '40.00',
      maxTotal: '100.00',
      payees: [
        { id: 'bookshop', name: 'The Corner Bookshop', rail: 'payout', account: 'shop@example.com' },
        {
          id: 'stationers',
          name: 'High Street Stationers',
          rail: 'order',
          account: 'stationers@example.com',
        },
      ],
      audiences: ['office'],
      intents: ['purchase'],
      validFrom: openedAt.toISOString(),
      validUntil: new Date(openedAt.getTime() + YEAR_MS).toISOString(),
      requireEvidence: true,
    });
    return new Stage(
      access,
      admin,
      new Gateway(access.url, key),
      new Gateway(access.simulatorUrl, 'none'),
      mandate,
      openedAt,
    );
  }

  propose(amount: string, rest: Partial<Proposal>): Promise<Payment> {
    const proposal = { ...purchaseUnder(this.mandate.id, amount), evidence: [SHOP_PAGE], ...rest };
    return this.agent.post('/v1/payments?wait=30', proposal, { 'idempotency-key': randomUUID() });
  }

  /** Proposes while the simulator is set to fail, and count, any attempt to move money. */
  async proposeWithPayPalWatched(
    amount: string,
    rest: Partial<Proposal>,
  ): Promise<{ payment: Payment; attempts: number }> {
    const declined = async (): Promise<number> =>
      (await this.simulator.get<{ fired: { decline?: number } }>('/_sim/faults')).fired.decline ?? 0;
    const before = await declined();
    await this.simulator.post('/_sim/faults', { fault: 'decline', times: 1_000 });
    try {
      const payment = await this.propose(amount, rest);
      // By the time the ledger has the decision, the executor would have had an approval too.
      await this.admin.get(`/v1/trace/${payment.id}`);
      return { payment, attempts: (await declined()) - before };
    } finally {
      await this.simulator.fetch('/_sim/faults', { method: 'DELETE' });
    }
  }
}
