import { setTimeout as sleep } from 'node:timers/promises';
import type { Mandate, OpenedTask, Payment } from '#contracts';
import { officeTerms, type Api } from '#testing';
import { Bills } from './bills.js';
import type { Caller, TimedAnswer } from './caller.js';
import type { Answered, Budget, Span } from './evidence.js';
import { amountOf, Company, type Allowance, type Purchase } from './company.js';
import { Payroll } from './payroll.js';
import { answerWaitingPayments } from './people.js';
import { Random } from './random.js';
import { dateAhead } from './run-plans.js';
import { Stops } from './stops.js';

export interface Spender {
  readonly caller: Caller;
  readonly budgets: readonly Budget[];
  /** For a task, the request that opened it. */
  readonly opened?: Span;
  readonly allowance?: Allowance | undefined;
}

const AGENTS = 4;
/** The others keep to the terms of release 1. */
const COMPANY_AGENTS = 2;
const BURST = 6;
const TOTAL_CENTS = 60_000;
const TASK_CENTS = 15_000;
/** A large payment waits for a person, and so do a mandate's last, which add up past the second. */
const TIERS = [
  { above: '19.00', count: 1, within: 'PT0S' },
  { above: '450.00', count: 1 },
];
const SMALL: Purchase = { cents: 100, payee: 'bookshop' };
const ACCOUNTS: Readonly<Record<string, string>> = {
  bookshop: 'shop@example.com',
  stationers: 'stationers@example.com',
  closed: 'blocked@example.com',
};

/** Agents that spend mandates up to their caps in bursts, with tasks, holds, dates, replays, duplicates and revocations, on all rails. */
export class Workload {
  readonly answers: Answered[] = [];
  readonly refusedKeys: Span[] = [];
  readonly stops: Stops;
  readonly payroll: Payroll;
  allowed = 0;
  private readonly revoking = new Set<Budget>();
  private newcomers = 0;
  private readonly bills = new Bills();
  private readonly company: Company;
  private approvers: readonly Caller[] = [];

  constructor(
    private readonly seed: number,
    private readonly admin: Caller,
    private readonly simulator: Api,
  ) {
    this.company = new Company(admin);
    this.stops = new Stops(admin);
    this.payroll = new Payroll(admin, this.stops, new Random(`${seed} payroll`));
  }

  /** Goes on until the faults are over and this many payments have been allowed. */
  async run(payments: number, slowPauseMs: number, areFaultsOver: () => boolean): Promise<void> {
    const isDone = (): boolean => areFaultsOver() && this.allowed >= payments;
    this.approvers = [await this.newCaller('ann', 'approver'), await this.newCaller('bob', 'approver')];
    const payroll = this.payroll.run('payroll', await this.newCaller('payroll'), isDone);
    const agents = Array.from({ length: AGENTS }, async (_unused, index) => {
      const name = `agent-${index}`;
      const random = new Random(`${this.seed} ${name}`);
      const caller = await this.newCaller(name);
      // While faults are still to come, the agents leave the machine time to inject them.
      const pause = (): Promise<void> =>
        sleep(
          areFaultsOver() ? 0 : this.allowed < payments ? 300 : slowPauseMs + random.below(slowPauseMs / 5),
        );
      for (let round = 0; !isDone(); round++) {
        const allowance = index < COMPANY_AGENTS ? await this.company.allowanceFor(round) : undefined;
        const made = await this.setUp(name, caller, `${round}`, allowance);
        await this.useUpMandate(`${name} ${round}`, made, random, pause, isDone);
      }
    });
    const people = (async () => {
      while (!isDone()) await Promise.all([this.answerWaiting(), sleep(1_000)]);
    })();
    await Promise.all([...agents, payroll, people]);
  }

  async answerWaiting(): Promise<void> {
    const { admin, approvers, simulator, payroll } = this;
    await Promise.all([answerWaitingPayments(admin, approvers, simulator), payroll.answerWaiting(approvers)]);
  }

  /** One more agent, with a mandate of its own. */
  async newSpender(kind: string, rolling?: Budget['rolling']): Promise<Spender> {
    const name = `${kind}-${this.newcomers++}`;
    const { spenders } = await this.setUp(name, await this.newCaller(name), name, undefined, rolling);
    return spenders[0] as Spender;
  }

  /** Each mandate is revoked only once, so that a revocation on a topic is known to be this one. */
  async revoke({ budgets }: Spender): Promise<void> {
    const budget = budgets.at(-1) as Budget;
    if (this.revoking.has(budget)) return;
    this.revoking.add(budget);
    const { recall, span } = await this.stops.make('revoke', budget.id);
    if (recall) budget.revoked = span;
  }

  async proposeSmall(spender: Spender, key: string, payee = SMALL.payee): Promise<Payment> {
    return (await this.ask(spender, key, { ...SMALL, payee }, 'send')).body;
  }

  /** Not repeated, whatever the answer. Gives its HTTP status. */
  async proposeOnce(spender: Spender, key: string, more: object): Promise<number> {
    return (await this.ask(spender, key, { ...SMALL, more }, 'sendOnce')).status;
  }

  private async newCaller(name: string, role = 'agent'): Promise<Caller> {
    const { key } = await this.admin.body<{ key: string }>('POST', '/v1/keys', { name, role });
    return this.admin.withKey(key);
  }

  private async useUpMandate(
    name: string,
    { captureId, spenders }: { captureId: string; spenders: Spender[] },
    random: Random,
    pause: () => Promise<void>,
    isDone: () => boolean,
  ): Promise<void> {
    for (let burst = 0, denials = 0; spenders.length > 0 && denials < 2 * BURST && !isDone(); burst++) {
      const revoking = random.chance(6) ? this.revoke(random.pick(spenders)) : undefined;
      const proposals = Array.from({ length: BURST }, (_unused, index) =>
        this.propose(random.pick(spenders), `${name} ${burst} ${index}`, captureId, random),
      );
      denials += (await Promise.all(proposals)).filter(
        (verdict) => verdict !== 'ALLOW' && verdict !== 'HOLD',
      ).length;
      await Promise.all([revoking, pause()]);
    }
  }

  private async setUp(
    agent: string,
    caller: Caller,
    nonce: string,
    allowance?: Allowance,
    rolling?: Budget['rolling'],
  ): Promise<{ captureId: string; spenders: Spender[] }> {
    const { id: captureId } = await this.simulator.must<{ id: string }>('POST', '/_sim/captures', {
      amount: '5000.00',
      currency: 'EUR',
    });
    const payees = [
      { id: 'bookshop', name: 'Bookshop', rail: 'payout', account: ACCOUNTS.bookshop },
      { id: 'stationers', name: 'Stationers', rail: 'order', account: ACCOUNTS.stationers },
      { id: 'closed', name: 'Closed', rail: 'payout', account: ACCOUNTS.closed },
      { id: 'customer', name: 'Customer', rail: 'refund', captures: [captureId] },
    ];
    const terms = officeTerms(agent, {
      nonce,
      payees,
      maxTotal: amountOf(TOTAL_CENTS),
      ...(rolling && {
        limits: [{ rolling: `PT${rolling.ms / 1_000}S`, maxAmount: amountOf(rolling.cents) }],
      }),
      ...allowance?.terms,
      approvals: [...TIERS, ...(allowance?.terms.approvals ?? [])],
    });
    const made = await this.admin.send<Mandate>('POST', '/v1/mandates', terms);
    // A failover has lost its budget.
    if (allowance && made.status === 400) return { captureId, spenders: [] };
    const root = { id: made.body.id, totalCents: TOTAL_CENTS, rolling };
    const {
      status,
      body: task,
      span: opened,
    } = await caller.send<OpenedTask>('POST', `/v1/mandates/${root.id}/tasks`, {
      task: 'errand',
      maxTotal: amountOf(TASK_CENTS),
    });
    const own = { caller, budgets: [root], allowance };
    // A failover has lost the mandate.
    if (status === 404) return { captureId, spenders: [own] };
    const budgets = [root, { id: task.id, totalCents: TASK_CENTS }];
    return {
      captureId,
      spenders: [own, own, own, { caller: caller.withKey(task.key), budgets, opened, allowance }],
    };
  }

  private async propose(spender: Spender, key: string, captureId: string, random: Random): Promise<string> {
    const cents = 100 + random.below(1_900);
    const payee = random.chance(85) ? 'bookshop' : random.pick(['stationers', 'customer']);
    const wanted = { cents, payee, more: payee === 'customer' ? { captureId } : {} };
    const billed = this.bills.attach(spender.allowance?.close(wanted, random) ?? wanted, random);
    // An AP2 mandate cannot be used with a date.
    const { payAt, notBeforeMs = 0 } = random.chance(15) && !spender.allowance ? dateAhead(random) : {};
    const purchase = { ...billed, notBeforeMs, more: { ...billed.more, payAt } };
    const ask = async (): Promise<string> => (await this.ask(spender, key, purchase, 'send')).body.verdict;
    const [verdict = ''] = await Promise.all(random.chance(10) ? [ask(), ask()] : [ask()]);
    if (verdict === 'ALLOW') this.allowed++;
    return verdict;
  }

  private async ask(
    { caller, budgets, opened }: Spender,
    key: string,
    { cents, payee, more, company, bill, notBeforeMs }: Purchase,
    how: 'send' | 'sendOnce',
  ): Promise<TimedAnswer<Payment>> {
    const body = {
      mandateId: budgets.at(-1)?.id,
      amount: amountOf(cents),
      currency: 'EUR',
      payee,
      audience: 'office',
      intent: 'purchase',
      ...more,
    };
    const firstAskedAtMs = performance.now();
    const answer = await caller[how]<Payment>('POST', '/v1/payments', body, { 'idempotency-key': key });
    const {
      status,
      span,
      body: { id, verdict },
    } = answer;
    if (verdict)
      this.answers.push({
        key,
        id,
        verdict,
        cents,
        receiver: ACCOUNTS[payee],
        budgets,
        company,
        bill,
        notBeforeMs,
        firstAskedAtMs,
        span,
      });
    else if (status === 401 && opened) this.refusedKeys.push(opened);
    else if (how === 'send') throw new Error(`A proposal got no decision: ${answer.bytes.toString()}`);
    return answer;
  }
}
