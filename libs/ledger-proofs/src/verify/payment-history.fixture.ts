import { chain, exportOf, History, verify } from '../history.fixture.js';

export const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];
export const ANN = { id: 'key-3', name: 'ann', role: 'approver' };
export const AGENT = { id: 'key-2', name: 'buyer', role: 'agent' };
const SHOP = { id: 'shop', name: 'The Shop', rail: 'payout', account: 'shop@example.com' };
const PAYEES = [
  SHOP,
  { ...SHOP, id: 'twin', account: 'SHOP@example.com' },
  { ...SHOP, id: 'cafe', account: 'cafe@example.com' },
  { id: 'customers', name: 'Customers', rail: 'refund', anyCapture: true },
];
export const SILENT = /^$/;

type Named = 'root' | 'payee' | 'agent' | 'invoice' | 'repeats' | 'captureId' | 'fee';
/** Whatever else it holds goes into the event. */
type Options = Partial<Record<Named, string> & Record<'old' | 'held', boolean>> & Record<string, unknown>;

/** Two root mandates, with decisions of this release or, with `old`, of the one before. */
export class PaymentHistory extends History {
  private readonly decisions = new Map<string, { rootId: string }>();

  constructor(terms: object) {
    super(undefined, 'current');
    this.announceKeys().register({ payees: PAYEES, ...terms });
    const { data } = JSON.parse(this.events.at(-1)!.text);
    this.write('other', 'mandate.registered', { ...data, mandateId: 'other' });
  }

  wait(ms: number): this {
    this.timeMs += ms;
    return this;
  }

  propose(paymentId: string, amount: string, options: Options = {}): this {
    const {
      root = 'root',
      old,
      held,
      payee = 'shop',
      agent = 'buyer',
      invoice,
      repeats,
      captureId,
      ...more
    } = options;
    const { name, rail, account } = PAYEES.find(({ id }) => id === payee) as typeof SHOP;
    const budget = {
      total: '100.00',
      reserved: '0.00',
      spent: '0.00',
      remaining: '100.00',
      ...(!old && { fees: '0.00' }),
    };
    const data = {
      ...{
        paymentId,
        rootId: root,
        agent,
        keyId: 'key-2',
        idempotency: { keyHash: paymentId, bodyHash: paymentId },
      },
      proposal: { mandateId: root, amount, currency: 'EUR', payee, invoice, repeats, captureId },
      standings: [{ mandateId: root, budget }],
      instruction: { amount, currency: 'EUR', rail, payeeId: payee, payeeName: name, account, captureId },
      feeAllowance: old || rail === 'refund' ? undefined : '0.25',
      ...more,
    };
    this.decisions.set(paymentId, data);
    const until = '2030-01-01T00:00:00Z';
    const [type, rest] = held
      ? ['held', { expiresAt: until, ...(old && { approvalAbove: '1.00' }) }]
      : (more.payAt ?? more.run)
        ? ['scheduled', {}]
        : ['approved', { deadline: until }];
    return this.write(root, old ? `outlay.payment.${type}.v2` : `payment.${type}`, { ...data, ...rest });
  }

  approve(paymentId: string, more: object = {}): this {
    const data = this.decisions.get(paymentId);
    return this.write(data.rootId, 'payment.approved', {
      ...data,
      deadline: '2030-01-01T00:00:00Z',
      review: { by: ANN },
      ...more,
    });
  }

  /** The last approval of a hold that has a date. */
  schedule(paymentId: string, more: object = {}): this {
    const data = this.decisions.get(paymentId);
    return this.write(data.rootId, 'payment.scheduled', { ...data, review: { by: ANN }, ...more });
  }

  release(paymentId: string, more: object = {}): this {
    return this.approve(paymentId, { review: undefined, ...more });
  }

  reject(paymentId: string, more: object = {}): this {
    return this.write(this.decisions.get(paymentId).rootId, 'payment.rejected', {
      paymentId,
      review: { by: ANN },
      ...more,
    });
  }

  settle(paymentId: string, status = 'paid', fee?: string, currency = 'EUR'): this {
    const outcome = { status, paypalIds: {}, fee: fee && { amount: fee, currency } };
    return this.write(this.decisions.get(paymentId).rootId, 'payment.booked', {
      paymentId,
      outcome,
      outcomePosition: 1,
    });
  }

  paid(paymentId: string, amount: string, options: Options = {}): this {
    const { fee, ...rest } = options;
    this.propose(paymentId, amount, rest);
    if (rest.held) this.approve(paymentId);
    return this.settle(paymentId, 'paid', fee);
  }

  write(rootId: string, type: string, data: object): this {
    this.add('mandate-policy', rootId, type, JSON.parse(JSON.stringify({ ...data, rootId })));
    return this;
  }
}

type Case = [string, (books: PaymentHistory) => unknown, RegExp, object?];

export function audits(terms: object, cases: Case[]): void {
  it.each(cases.map(([name, write, expected, more]) => ({ name, write, expected, more })))(
    '$name',
    async ({ write, expected, more }) => {
      const books = new PaymentHistory({ ...terms, ...more });
      write(books);
      const { faults, unchecked } = await verify(exportOf(chain(books.events)));
      expect(unchecked.join()).not.toMatch(/left out|newer/);
      expect(faults.map(({ message }) => message).join('\n')).toMatch(expected);
      expect(faults.length).toBeLessThan(2);
    },
  );
}
