import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { API, type Call } from '#api';
import type { Evidence, Mandate, Payment, Proposal, Terms, Trace } from '#contracts';
import { Gateway, GatewayError, type Access } from '../gateway.js';

const SHOP_PAGE: Evidence = {
  source: 'https://bookshop.example/office',
  text: 'The Corner Bookshop. Ream of A4 paper: 6,40 EUR. Laser printer: 89,90 EUR.',
};

/** The mandate requires evidence, so that must show an invoice's number too. */
export const billOf = (invoice: string): Evidence[] => [
  { ...SHOP_PAGE, text: `${SHOP_PAGE.text} Invoice ${invoice}.` },
];

const AGENT = 'office-buyer';
const YEAR_MS = 365 * 86_400_000;
const LEDGER_WAIT_MS = 60_000;

/** What a later start needs to offer a payment to try. */
export interface DemoAgent {
  readonly key: string;
  readonly mandateId: string;
}

export function purchaseUnder(mandateId: string, amount: string): Proposal {
  return { mandateId, amount, currency: 'EUR', payee: 'bookshop', audience: 'office', intent: 'purchase' };
}

export function proposing(body: Proposal, wait = 30): Call<Payment> {
  return API.proposals.pay({ body, query: { wait }, headers: { 'Idempotency-Key': randomUUID() } });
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
    private readonly simulator: Gateway,
    readonly mandate: Mandate,
    readonly openedAt: Date,
  ) {}

  static async open(access: Access): Promise<Stage> {
    ensure(access.simulatorUrl, 'PayPal is the simulator');
    const openedAt = new Date();
    const admin = new Gateway(access.url, access.adminKey);
    const { key } = await admin.send(API.keys.create({ body: { name: AGENT, role: 'agent' } }));
    const terms: Terms = {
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
    };
    const mandate = await admin.send(API.mandates.register({ body: terms }));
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
    return this.agent.send(proposing(proposal));
  }

  /** The route waits two seconds for the ledger. On a busy machine, one that has just started can be further behind. */
  async trace(reference: string): Promise<Trace> {
    for (const deadline = Date.now() + LEDGER_WAIT_MS; ; await sleep(200)) {
      const trace = await this.admin.send(API.trace.trace({ reference })).catch((error: unknown) => {
        if (!(error instanceof GatewayError && error.problem.status === 404)) throw error;
      });
      if (trace?.decision && trace.proof.verified) return trace;
      ensure(Date.now() < deadline, `the ledger proves the decision behind ${reference}`);
    }
  }

  simulate<Reply>(method: Call['method'], control: string, body?: object): Promise<Reply> {
    return this.simulator.send({ method, path: `/_sim/${control}`, body });
  }

  /** Proposes while the simulator is set to fail, and count, any attempt to move money. */
  async proposeWithPayPalWatched(
    amount: string,
    rest: Partial<Proposal>,
  ): Promise<{ payment: Payment; attempts: number }> {
    const declined = async (): Promise<number> =>
      (await this.simulate<{ fired: { decline?: number } }>('GET', 'faults')).fired.decline ?? 0;
    const before = await declined();
    await this.simulate('POST', 'faults', { fault: 'decline', times: 1_000 });
    try {
      const payment = await this.propose(amount, rest);
      // By the time the ledger has the decision, the executor would have had an approval too.
      await this.trace(payment.id);
      return { payment, attempts: (await declined()) - before };
    } finally {
      await this.simulator.open({ method: 'DELETE', path: '/_sim/faults' });
    }
  }
}
