import type { Freeze, Payment, Rail } from '#contracts';
import { Agent, ReplicatedPostgres, ServeAll, until } from '#testing';
import { amountOf } from '../company.js';
import type { SimulatedTransfer } from '../evidence.js';
import type { Fault, FaultContext } from './context.js';

const TOTAL_CENTS = 10_000;
const BURST = 4;
/** Longer than a fault, so that the list of events shows nothing and another guard must. */
const LIST_LAG_SECONDS = 3_600;

/** One agent under one total. The amount names each purchase, so that one which is paid twice shows. */
class Buyer {
  constructor(
    private readonly agent: Agent,
    private readonly captureId: string,
  ) {}

  at(url: string): Buyer {
    return new Buyer(new Agent(this.agent.api.at(url), this.agent.mandate), this.captureId);
  }

  /** Proposes a burst of purchases, and waits until each has ended or spending is frozen. Gives how many were paid. */
  async buy(rail: Rail, first: number, count = BURST): Promise<number> {
    const more = rail === 'refund' ? { payee: 'customer', captureId: this.captureId } : {};
    const payments = Array.from({ length: count }, (_unused, nth) =>
      until(async () => {
        const key = `purchase-${first + nth}`;
        const { status, body } = await this.agent.pay(amountOf(1_000 + first + nth), more, { key, wait: 2 });
        return status < 500 && body.status !== 'approved' && body;
      }),
    );
    return (await Promise.all(payments)).filter(({ status }: Payment) => status === 'paid').length;
  }
}

interface Scene {
  readonly outlay: ServeAll;
  readonly postgres: ReplicatedPostgres;
  readonly buyer: Buyer;
}

/**
 * A broker shows at once that a database went back in time, so these faults strike a single process, which has none. It runs
 * beside the main deployment, with servers of its own. `play` says whether the database forgot a payment.
 */
function aside(
  name: string,
  lagSeconds: number,
  play: (scene: Scene, context: FaultContext) => Promise<boolean>,
): Fault {
  return async (context) => {
    const postgres = await ReplicatedPostgres.start();
    const outlay = await ServeAll.install({}, postgres.url);
    try {
      outlay.settings.NODE_OPTIONS = context.nodeOptions;
      await outlay.start();
      const { simulator } = outlay;
      await simulator.must('POST', '/_sim/settings', { eventListLagSeconds: lagSeconds });
      const capture = await simulator.must<{ id: string }>('POST', '/_sim/captures', {
        amount: '5000.00',
        currency: 'EUR',
      });
      const payees = [
        { id: 'bookshop', name: 'Bookshop', rail: 'payout', account: 'shop@example.com' },
        { id: 'customer', name: 'Customer', rail: 'refund', captures: [capture.id] },
      ];
      const buyer = new Buyer(await outlay.newAgent({ payees, maxTotal: amountOf(TOTAL_CENTS) }), capture.id);
      const hasForgotten = await play({ outlay, postgres, buyer }, context);
      const transfers = await simulator.must<SimulatedTransfer[]>('GET', '/_sim/transfers');
      context.record.asides.push({ name, totalCents: TOTAL_CENTS, transfers });
      context.log(
        `after ${name}: ${(await outlay.admin.must<Freeze>('GET', '/v1/freeze')).reason ?? 'not frozen'}`,
      );
      return hasForgotten;
    } finally {
      await outlay.stop();
      await postgres.stop();
    }
  };
}

/** The disk is put back to before a burst on one rail. Then the agent retries that burst, goes on to new ones, or both. */
const snapshotOf = (name: string, lost: Rail, lagSeconds: number, next: readonly [Rail, number][]): Fault =>
  aside(name, lagSeconds, async ({ outlay, buyer }, { random }) => {
    await buyer.buy('payout', 50, random.below(3));
    const paid = await outlay.forgetting(() => buyer.buy(lost, 0));
    for (const [rail, first] of next) await buyer.buy(rail, first);
    return paid > 0;
  });

export const snapshot: Fault = snapshotOf('a snapshot', 'payout', LIST_LAG_SECONDS, [
  ['payout', 0],
  ['payout', 10],
]);

export const snapshotOfRefunds: Fault = snapshotOf('a snapshot of refunds', 'refund', LIST_LAG_SECONDS, [
  ['refund', 0],
]);

export const snapshotAcrossRails: Fault = snapshotOf('a snapshot across rails', 'refund', 0, [
  ['payout', 10],
  ['payout', 20],
]);

/** A replica is promoted while the primary goes on, and each has a process. The agent sends every purchase to both. */
export const secondCopy: Fault = aside(
  'a second copy',
  LIST_LAG_SECONDS,
  async ({ outlay, postgres, buyer }) => {
    await buyer.buy('payout', 50, 1);
    await postgres.replicated();
    const copy = buyer.at(await outlay.startCopy(await postgres.split()));
    let paid = 0;
    for (const first of [0, 10])
      for (const count of await Promise.all([buyer.buy('payout', first), copy.buy('payout', first)]))
        paid += count;
    return paid > 0;
  },
);
