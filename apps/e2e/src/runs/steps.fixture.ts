import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { until, type Api, type Outlay } from '#testing';
import type { CallHolder } from '../executor-gates.fixture.js';
import { itemsOf, payrollAgent, readRun, runReaches, sendRun } from './runs.fixture.js';

/** Items are decided 50 to a transaction and released 100 at a time, so the last one is in a later transaction. */
const SIZES = { small: 3, decidedInTwo: 51, releasedInTwo: 101 };

/** Lets a test hold the transaction that gives a status to a run, or to the last item of one. */
export async function installRunGates(outlay: Outlay): Promise<void> {
  await outlay.sql(`
    CREATE FUNCTION mandate_policy.wait_at_gate() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN PERFORM pg_advisory_xact_lock_shared(hashtext(TG_TABLE_NAME || NEW.stream || NEW.status)); RETURN NEW; END $$;
    CREATE TRIGGER gate BEFORE INSERT OR UPDATE ON mandate_policy.runs
      FOR EACH ROW EXECUTE FUNCTION mandate_policy.wait_at_gate();
    CREATE TRIGGER gate BEFORE INSERT OR UPDATE ON mandate_policy.payments
      FOR EACH ROW WHEN (NEW.run_line IN (${Object.values(SIZES).join()})) EXECUTE FUNCTION mandate_policy.wait_at_gate()`);
}

/** Sends a request until a service answers it. */
export const answered = (send: () => ReturnType<Api['post']>) =>
  until(async () => {
    const answer = await send();
    return answer.status < 429 && answer;
  });

/** A run that needs two approvals. Each of its requests can be sent again, as a client does after a lost answer. */
class Payroll {
  private readonly key = randomUUID();
  run;

  constructor(
    private readonly outlay: Outlay,
    readonly agent,
    private readonly approvers: readonly Api[],
  ) {}

  send = () => sendRun(this.agent, itemsOf(this.agent.mandate.payees.length, '1.00'), {}, { key: this.key });
  act = (verb: string, nth = 0) => this.approvers[nth].post(`/v1/runs/${this.run.id}/${verb}`, {});
  retry = () => this.agent.api.post(`/v1/runs/${this.run.id}/retry`, {}, { 'idempotency-key': this.key });

  async approvedBy(count: number) {
    this.run = (await answered(this.send)).body;
    for (let nth = 0; nth < count; nth++) await answered(() => this.act('approve', nth));
    return this;
  }

  read = () => readRun(this.outlay, this.run);
}

/** Leaves one run in the middle of each step of a run's life, all at the same moment. */
export class ParkedRuns {
  readonly runs: Record<string, Payroll> = {};
  private readonly requests: Promise<unknown>[] = [];
  private session: pg.Client;
  private call;

  constructor(
    private readonly outlay: Outlay,
    private readonly approvers: readonly Api[],
  ) {}

  async prepare() {
    const { small, decidedInTwo, releasedInTwo } = SIZES;
    const sizes = { reserving: decidedInTwo, releasing: releasedInTwo };
    const steps = 'reserving deciding waiting approving stopping retrying sending booking releasing';
    for (const step of steps.split(' ')) {
      const terms = { approvals: [{ above: '2.00', count: 2 }] };
      const accountOf = () => (step === 'retrying' ? 'refused' : 'paid');
      const agent = await payrollAgent(this.outlay, sizes[step] ?? small, terms, accountOf);
      this.runs[step] = new Payroll(this.outlay, agent, this.approvers);
    }
  }

  async park(calls: CallHolder) {
    const { reserving, deciding, waiting, approving, stopping, retrying, sending, booking, releasing } =
      this.runs;
    this.session = new pg.Client(this.outlay.database.url).on('error', () => undefined);
    await this.session.connect();
    await Promise.all(
      [waiting, approving, stopping, retrying, sending, booking, releasing].map((each) => each.approvedBy(1)),
    );

    await retrying.act('approve', 1);
    await runReaches(this.outlay, retrying.run, { status: 'completed' });
    await this.catch(booking, 'payments', 'paid', () => booking.act('approve', 1));
    this.call = calls.hold('after', ({ method, path }) => method === 'POST' && path.endsWith('/payouts'));
    await sending.act('approve', 1);
    await this.call.isReached;
    await this.catch(releasing, 'payments', 'approved', () => releasing.act('approve', 1));
    await this.catch(stopping, 'payments', 'rejected', () => stopping.act('stop'));
    await this.catch(reserving, 'payments', 'held', reserving.send);
    await this.catch(deciding, 'runs', 'held', deciding.send);
    await this.catch(retrying, 'runs', 'held', retrying.retry);
    await this.catch(approving, 'runs', 'scheduled', () => approving.act('approve', 1));
  }

  async letGo() {
    this.call.release(true);
    await Promise.all([this.session.end(), ...this.requests]);
  }

  private async catch({ agent }: Payroll, table: string, status: string, request: () => Promise<unknown>) {
    const gate = [`${table}${agent.mandate.id}${status}`];
    await this.session.query('SELECT pg_advisory_lock(hashtext($1))', gate);
    this.requests.push(request().catch(() => undefined));
    const waiters = `SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = hashtext($1)::oid AND NOT granted`;
    await until(async () => (await this.session.query(waiters, gate)).rowCount > 0, {
      what: `${table} ${status}`,
    });
  }
}
