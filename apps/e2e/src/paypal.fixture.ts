import { randomBytes } from 'node:crypto';
import type { Payment, PaymentStatus, Rail } from '#contracts';
import { Api, until, type Agent, type Outlay } from '#testing';

export const RAILS: readonly Rail[] = ['payout', 'order', 'refund'];

/** PayPal's API at the simulator, as one of its two apps. */
export async function appAt(
  { simulator }: Outlay,
  clientId: 'simulator-spender' | 'simulator-reader',
): Promise<Api> {
  const { body } = await simulator.post<{ access_token: string }>(
    '/v1/oauth2/token',
    'grant_type=client_credentials',
    {
      authorization: `Basic ${btoa(`${clientId}:${clientId}-secret`)}`,
      'content-type': 'application/x-www-form-urlencoded',
    },
  );
  return new Api(simulator.url, body.access_token);
}

/** One payment of 30.00 EUR, under a mandate and to a receiver of its own. */
export class Purchase {
  id = '';

  private constructor(
    private readonly outlay: Outlay,
    readonly rail: Rail,
    readonly agent: Agent,
    readonly receiver: string,
    readonly captureId: string | undefined,
  ) {}

  static async prepare(outlay: Outlay, rail: Rail, name = 'shop'): Promise<Purchase> {
    const account = `${name}-${randomBytes(5).toString('hex')}@example.com`;
    const sale = { amount: '30.00', currency: 'EUR', payer: account };
    const capture =
      rail === 'refund'
        ? await outlay.simulator.must<{ id: string }>('POST', '/_sim/captures', sale)
        : undefined;
    const payee = {
      id: 'payee',
      name: 'The payee',
      rail,
      ...(capture ? { captures: [capture.id] } : { account }),
    };
    return new Purchase(outlay, rail, await outlay.newAgent({ payees: [payee] }), account, capture?.id);
  }

  static async make(outlay: Outlay, rail: Rail, name?: string): Promise<Purchase> {
    return (await Purchase.prepare(outlay, rail, name)).propose();
  }

  /** Proposing again is the agent's retry. */
  async propose(): Promise<this> {
    const { status, body } = await this.agent.pay(
      '30.00',
      { captureId: this.captureId },
      { key: 'the-purchase' },
    );
    expect(status).toBe(201);
    this.id = body.id;
    return this;
  }

  read(): Promise<Payment> {
    return this.outlay.admin.must('GET', `/v1/payments/${this.id}`);
  }

  reaches(status: PaymentStatus): Promise<Payment> {
    return until(
      async () => {
        const payment = await this.read();
        expect(payment).toMatchObject({ status });
        return payment;
      },
      { timeoutMs: 45_000 },
    );
  }

  /** An order is approved by its payer; the other rails need nobody. */
  async approveAsPayer(): Promise<this> {
    if (this.rail !== 'order') return this;
    const { paypalIds } = await this.reaches('awaiting_payer');
    await this.outlay.simulator.must('POST', `/_sim/orders/${paypalIds.orderId}/approve`, {});
    return this;
  }

  /** PayPal ends what was pending. */
  async settle(status?: string): Promise<void> {
    const { transactionId, captureId, refundId } = (await this.reaches('pending')).paypalIds;
    await this.outlay.simulator.must(
      'POST',
      `/_sim/transfers/${transactionId ?? refundId ?? captureId}/settle`,
      { status },
    );
  }

  /** How the money stands, at PayPal and in the budget. */
  async books(): Promise<{ transfers: number; reserved: string; spent: string }> {
    const { reserved, spent } = await this.agent.budget();
    return { transfers: (await this.outlay.transfersTo(this.receiver)).length, reserved, spent };
  }
}

export const PAID_ONCE = { transfers: 1, reserved: '0.00', spent: '30.00' };
export const NEVER_PAID = { transfers: 0, reserved: '0.00', spent: '0.00' };
/** A payout reserves an allowance for its fee too. */
export const reservedWith = (transfers: number, rail: Rail = 'payout'): object => ({
  transfers,
  reserved: rail === 'payout' ? '30.60' : '30.00',
  spent: '0.00',
});
