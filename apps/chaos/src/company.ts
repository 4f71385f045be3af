import { Ap2Wallet } from '#testing';
import type { Caller } from './caller.js';
import type { CompanyTerms } from './evidence.js';
import type { Random } from './random.js';

const BUDGET_CENTS = 90_000;
const OPEN_MANDATE_CENTS = 40_000;
const TWO_APPROVERS_ABOVE_CENTS = 1_950;

/** What two agents have in common in one round, each under a mandate of its own. */
export interface Allowance {
  readonly terms: { readonly approvals: readonly object[] };
  /** Closes a mandate for a purchase, or now and then takes the last one again. */
  close(purchase: Purchase, random: Random): Purchase;
}

export interface Purchase {
  readonly cents: number;
  readonly payee: string;
  readonly more?: object;
  readonly company?: CompanyTerms;
  readonly bill?: number;
  readonly notBeforeMs?: number;
}

export const amountOf = (cents: number): string =>
  `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, '0')}`;

/** Tiers, shared budgets and AP2. Budgets and open mandates are smaller than two mandates, so they are what runs out. */
export class Company {
  private readonly wallet = new Ap2Wallet('test');
  private readonly allowances = new Map<number, Allowance>();

  constructor(private readonly admin: Caller) {}

  /** The budget and the issuer are set each time, since a failover may have lost them. */
  async allowanceFor(round: number): Promise<Allowance> {
    const limits = [{ rolling: 'P30D', maxAmount: amountOf(BUDGET_CENTS) }];
    await this.admin.send('POST', '/v1/issuers', { name: 'user', publicKey: this.wallet.publicKey });
    await this.admin.send('POST', '/v1/budgets', { name: `budget-${round}`, currency: 'EUR', limits });
    const allowance = this.allowances.get(round) ?? this.newAllowance(`budget-${round}`);
    this.allowances.set(round, allowance);
    return allowance;
  }

  private newAllowance(budget: string): Allowance {
    const constraints = [
      { type: 'payment.budget', currency: 'EUR', max: OPEN_MANDATE_CENTS / 100 },
      { type: 'payment.agent_recurrence', frequency: 'ON_DEMAND' },
    ];
    // One is asked for more than its budget, and the other two then use up the shared one.
    const opens = [0, 1, 2].map((nth) => ({
      id: `${budget} open ${nth}`,
      token: this.wallet.open(constraints),
    }));
    let last: Purchase | undefined;
    let closed = 0;
    const terms = {
      budgets: [budget],
      approvals: [{ above: amountOf(TWO_APPROVERS_ABOVE_CENTS), count: 2, within: 'PT0S' }],
      requireAp2: { issuers: ['user'] },
    };
    return {
      terms,
      close: ({ cents, payee, more }, random) => {
        if (last && random.chance(5)) return last;
        const open = random.pick([...opens, ...opens.slice(0, 1)]);
        const company = {
          caps: [
            { id: budget, totalCents: BUDGET_CENTS },
            { id: open.id, totalCents: OPEN_MANDATE_CENTS, excludesFees: true },
          ],
          closedMandate: `${budget} closed ${closed++}`,
          approvers: cents > TWO_APPROVERS_ABOVE_CENTS ? 2 : 0,
        };
        const ap2 = this.wallet.close(open.token, { amountMinor: cents, payee });
        return (last = { cents, payee, company, more: { ...more, ap2 } });
      },
    };
  }
}
