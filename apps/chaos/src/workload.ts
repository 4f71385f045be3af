import { setTimeout as sleep } from 'node:timers/promises';
import type { Mandate, OpenedTask, Payment } from '#contracts';
import { officeTerms, type Api } from '#testing';
import type { Caller } from './caller.js';
import type { Answered, Budget } from './evidence.js';
import { Random } from './random.js';

interface Spender {
  readonly caller: Caller;
  readonly budgets: readonly Budget[];
}

const AGENTS = 4;
const BURST = 6;
const TOTAL_CENTS = 60_000;
const TASK_CENTS = 15_000;
const ACCOUNTS: Readonly<Record<string, string>> = {
  bookshop: 'shop@example.com',
  stationers: 'stationers@example.com',
};

const amountOf = (cents: number): string =>
  `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, '0')}`;

/** Agents that spend mandates up to their caps in bursts, with tasks, holds, replays and revocations, on all rails. */
export class Workload {
  readonly answers: Answered[] = [];
  private allowed = 0;

  constructor(
    private readonly seed: number,
    private readonly admin: Caller,
    private readonly simulator: Api,
  ) {}

  /** Goes on until the faults are over and this many payments have been allowed. */
  async run(payments: number, areFaultsOver: () => boolean): Promise<void> {
    const isDone = (): boolean => areFaultsOver() && this.allowed >= payments;
    const agents = Array.from({ length: AGENTS }, async (_unused, index) => {
      const name = `agent-${index}`;
      const random = new Random(`${this.seed} ${name}`);
      const { key } = await this.admin.body<{ key: string }>('POST', '/v1/keys', { name, role: 'agent' });
      // While faults are still to come, the agents leave the machine time to inject them.
      const pause = (): Promise<void> => sleep(areFaultsOver() ? 0 : this.allowed < payments ? 300 : 1_500);
      for (let round = 0; !isDone(); round++)
        await this.useUpMandate(name, this.admin.withKey(key), `${round}`, random, pause, isDone);
    });
    const people = (async () => {
      while (!isDone()) await Promise.all([this.answerWaitingPayments(), sleep(1_000)]);
    })();
    await Promise.all([...agents, people]);
  }

  /** Plays the approvers, and the payers of orders. */
  async answerWaitingPayments(): Promise<void> {
    for (const { id, amount } of await this.admin.list<Payment>('/v1/payments?status=held')) {
      await this.admin.send('POST', `/v1/payments/${id}/${/[0-2]$/.test(amount) ? 'reject' : 'approve'}`);
    }
    for (const { paypalIds } of await this.admin.list<Payment>('/v1/payments?status=awaiting_payer')) {
      await this.simulator
        .post(`/_sim/orders/${paypalIds.orderId}/approve`, { as: 'self' })
        .catch(() => undefined);
    }
  }

  private async useUpMandate(
    agent: string,
    caller: Caller,
    nonce: string,
    random: Random,
    pause: () => Promise<void>,
    isDone: () => boolean,
  ): Promise<void> {
    const { captureId, spenders } = await this.setUp(agent, caller, nonce);
    for (let burst = 0, denials = 0; denials < 2 * BURST && !isDone(); burst++) {
      const revoking = random.chance(6)
        ? this.revoke(random.pick(spenders).budgets.at(-1) as Budget)
        : undefined;
      const proposals = Array.from({ length: BURST }, (_unused, index) =>
        this.propose(random.pick(spenders), `${agent} ${nonce} ${burst} ${index}`, captureId, random),
      );
      denials += (await Promise.all(proposals)).filter((verdict) => verdict === 'DENY').length;
      await Promise.all([revoking, pause()]);
    }
  }

  private async setUp(
    agent: string,
    caller: Caller,
    nonce: string,
  ): Promise<{ captureId: string; spenders: Spender[] }> {
    const { id: captureId } = await this.simulator.must<{ id: string }>('POST', '/_sim/captures', {
      amount: '5000.00',
      currency: 'EUR',
    });
    const payees = [
      { id: 'bookshop', name: 'Bookshop', rail: 'payout', account: ACCOUNTS.bookshop },
      { id: 'stationers', name: 'Stationers', rail: 'order', account: ACCOUNTS.stationers },
      { id: 'customer', name: 'Customer', rail: 'refund', captures: [captureId] },
    ];
    const terms = officeTerms(agent, {
      nonce,
      payees,
      maxTotal: amountOf(TOTAL_CENTS),
      approvalAbove: '19.00',
    });
    const root = {
      id: (await this.admin.body<Mandate>('POST', '/v1/mandates', terms)).id,
      totalCents: TOTAL_CENTS,
    };
    const task = await caller.body<OpenedTask>('POST', `/v1/mandates/${root.id}/tasks`, {
      task: 'errand',
      maxTotal: amountOf(TASK_CENTS),
    });
    const own = { caller, budgets: [root] };
    return {
      captureId,
      spenders: [
        own,
        own,
        own,
        { caller: caller.withKey(task.key), budgets: [root, { id: task.id, totalCents: TASK_CENTS }] },
      ],
    };
  }

  private async revoke(budget: Budget): Promise<void> {
    await this.admin.send('POST', `/v1/mandates/${budget.id}/revoke`);
    budget.revokedAtMs ??= performance.now();
  }

  private async propose(
    { caller, budgets }: Spender,
    key: string,
    captureId: string,
    random: Random,
  ): Promise<string> {
    const cents = 100 + random.below(1_900);
    const payee = random.chance(85) ? 'bookshop' : random.pick(['stationers', 'customer']);
    const refund = payee === 'customer' ? { captureId } : {};
    const body = {
      mandateId: budgets.at(-1)?.id,
      amount: amountOf(cents),
      currency: 'EUR',
      payee,
      audience: 'office',
      intent: 'purchase',
      ...refund,
    };
    const firstAskedAtMs = performance.now();
    const ask = async (): Promise<string> => {
      const { id, verdict } = (
        await caller.send<Payment>('POST', '/v1/payments', body, { 'idempotency-key': key })
      ).body;
      this.answers.push({ key, id, verdict, cents, receiver: ACCOUNTS[payee], budgets, firstAskedAtMs });
      return verdict;
    };
    const [verdict = ''] = await Promise.all(random.chance(10) ? [ask(), ask()] : [ask()]);
    if (verdict === 'ALLOW') this.allowed++;
    return verdict;
  }
}
