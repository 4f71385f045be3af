import { setTimeout as sleep } from 'node:timers/promises';
import type { Mandate, Run } from '#contracts';
import { officeTerms } from '#testing';
import type { Caller } from './caller.js';
import { amountOf } from './company.js';
import type { AnsweredRun, AskedRun, Budget } from './evidence.js';
import type { Random } from './random.js';
import { accountOf, dateAhead, planRun, RUN_PAYEES, RUN_TIER_CENTS, type RunPlan } from './run-plans.js';
import type { Stops } from './stops.js';

/** About ten runs fit it, and the next is denied as a whole. */
const TOTAL_CENTS = 30_000;
const BETWEEN_RUNS_MS = 1_500;
/** By then most of its items have ended. */
const RETRY_AFTER_MS = 4_000;

interface Submission {
  readonly caller: Caller;
  readonly path: string;
  readonly body?: object;
  readonly asked: AskedRun;
  readonly answer?: RunPlan['answer'];
}

/** Plays an agent that sends small runs, and the people who answer, stop and retry them. */
export class Payroll {
  readonly answers: AnsweredRun[] = [];
  /** By the id of the run that it made. */
  private readonly submissions = new Map<string, Submission>();
  private readonly retries: { readonly dueAtMs: number; readonly submission: Submission }[] = [];

  constructor(
    private readonly admin: Caller,
    private readonly stops: Stops,
    private readonly random: Random,
  ) {}

  async run(name: string, agent: Caller, isDone: () => boolean): Promise<void> {
    const stopping: Promise<void>[] = [];
    let budget: Budget | undefined;
    for (let nth = 0; !isDone(); nth++) {
      budget ??= await this.newMandate(name, `${nth}`);
      const plan = planRun(this.random);
      const submission = this.submissionOf(`${name} ${nth}`, agent, budget, plan);
      const run = await this.submit(submission);
      if (!run || run.verdict === 'DENY') budget = undefined;
      else if (plan.isStoppedWhilePaying) stopping.push(this.stopWhilePaying(run.id, submission));
      else if (plan.hasFailure) this.retryLater(run.id, submission, agent);
      const due = (this.retries[0]?.dueAtMs ?? Infinity) < performance.now() && this.retries.shift();
      await Promise.all([due && this.submit(due.submission), sleep(BETWEEN_RUNS_MS)]);
    }
    await Promise.all(stopping);
  }

  /** Takes each waiting run one step on, so that it spends a while short of its approvals. A failover may undo a step. */
  async answerWaiting(approvers: readonly Caller[]): Promise<void> {
    // Its decision was answered, and then lost in a failover.
    for (const { id } of await this.admin.list<Run>('/v1/runs?status=deciding')) {
      const submission = this.submissions.get(id);
      if (submission) await this.send(submission);
    }
    const held = await this.admin.list<Run>('/v1/runs?status=held');
    await Promise.all(held.map((run) => this.answerHeld(run, approvers)));
  }

  private async answerHeld({ id, approvals, itemsHash }: Run, approvers: readonly Caller[]): Promise<void> {
    const submission = this.submissions.get(id);
    if (!submission) return;
    const { asked, answer } = submission;
    const { given = 0, required = 1 } = approvals ?? {};
    const post = (action: string, body: object, nth = given) =>
      (approvers[nth] ?? this.admin).send<Run>('POST', `/v1/runs/${id}/${action}`, body);
    if (answer === 'stop') return void (await this.stops.make('stop_run', id));
    if (answer === 'reject' && given + 1 >= required) {
      if ((await post('reject', {})).status === 200) asked.barredLines.push(...asked.lines.map(lineOf));
      return;
    }
    if (answer === 'strike' && given === 0) {
      const lines = asked.lines.slice(1, 3).map(lineOf);
      const struck = await post('strike', { lines });
      if (struck.status !== 200) return;
      asked.barredLines.push(...lines);
      ({ itemsHash } = struck.body);
    }
    // The first person tries again each time, and must count once.
    for (const nth of new Set([0, given])) await post('approve', { itemsHash, confirmShortfall: true }, nth);
  }

  private async newMandate(agent: string, nonce: string): Promise<Budget> {
    const terms = officeTerms(agent, {
      nonce,
      payees: RUN_PAYEES.map((id) => ({ id, name: id, rail: 'payout', account: accountOf(id) })),
      maxTotal: amountOf(TOTAL_CENTS),
      approvals: RUN_TIER_CENTS.map((cents, at) => ({
        above: amountOf(cents),
        count: at + 1,
        within: 'PT0S',
      })),
    });
    const { id } = await this.admin.body<Mandate>('POST', '/v1/mandates', terms);
    return { id, totalCents: TOTAL_CENTS };
  }

  private submissionOf(name: string, caller: Caller, budget: Budget, plan: RunPlan): Submission {
    const { lines, answer, isDated } = plan;
    const { payAt, notBeforeMs } = isDated ? dateAhead(this.random) : {};
    const items = lines.map(({ payee, cents }) => ({ payee, amount: amountOf(cents) }));
    const header = { mandateId: budget.id, name, currency: 'EUR', audience: 'office', intent: 'purchase' };
    const asked = {
      key: name,
      file: name,
      lines,
      barredLines: [],
      budget,
      tierCents: RUN_TIER_CENTS,
      notBeforeMs,
    };
    return { caller, path: '/v1/runs', body: { ...header, payAt, items }, asked, answer };
  }

  private async stopWhilePaying(id: string, submission: Submission): Promise<void> {
    const untilDueMs = (submission.asked.notBeforeMs ?? 0) - performance.now();
    await sleep(Math.max(0, untilDueMs) + this.random.below(300));
    await this.stops.make('stop_run', id);
    this.retryLater(id, submission, this.admin);
  }

  private retryLater(id: string, { asked }: Submission, caller: Caller): void {
    this.retries.push({
      dueAtMs: performance.now() + RETRY_AFTER_MS,
      submission: { caller, path: `/v1/runs/${id}/retry`, asked: { ...asked, key: `retry of ${id}` } },
    });
  }

  /** Now and then the agent gives up on an answer, and sends the request again while the first may still be decided. */
  private async submit(submission: Submission): Promise<Run | undefined> {
    const isResent = this.random.chance(30);
    const first = isResent && this.send(submission, 'sendOnce').catch(() => undefined);
    if (isResent) await sleep(this.random.below(150));
    return (await Promise.all([first, this.send(submission)]))[1];
  }

  /** Gives nothing for a retry that finds nothing to do, or whose run a failover has lost. */
  private async send(submission: Submission, how: 'send' | 'sendOnce' = 'send'): Promise<Run | undefined> {
    const { caller, path, body, asked } = submission;
    const firstAskedAtMs = performance.now();
    const answer = await caller[how]<Run>('POST', path, body, { 'idempotency-key': asked.key });
    const { id, verdict, itemCount, refused } = answer.body;
    if (!verdict) {
      if (body && how === 'send') throw new Error(`A run got no decision: ${answer.bytes.toString()}`);
      return undefined;
    }
    const refusedLines = refused.map(lineOf);
    this.answers.push({ ...asked, id, verdict, itemCount, refusedLines, firstAskedAtMs, span: answer.span });
    this.submissions.set(id, submission);
    return answer.body;
  }
}

const lineOf = ({ line }: { line: number }): number => line;
