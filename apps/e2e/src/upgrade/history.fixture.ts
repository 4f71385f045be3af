import { randomUUID } from 'node:crypto';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { verifyReceipt } from '#client';
import { Agent, eventually, lossesIn, officeTerms, until, type Api, type ReleaseNumber } from '#testing';
import {
  get,
  paidAndMatched,
  post,
  printedBy,
  reaches,
  type Context,
  type Stored,
  type Subject,
} from './subject.fixture.js';
import { issuers, keys, receivers } from './subjects/access.fixture.js';
import { bills, fees, refundAccount, twinHolds } from './subjects/bills.fixture.js';
import { amendments, limits, searchable, stops, tasks } from './subjects/mandates.fixture.js';
import { accountedMonth, ap2, directory, tiers } from './subjects/company.fixture.js';
import {
  escalated,
  holds,
  idempotencyKeys,
  lists,
  pending,
  rails,
  text,
} from './subjects/payments.fixture.js';
import { close, excusedMonths, search, statements } from './subjects/reconciliation.fixture.js';
import { report } from './subjects/report.fixture.js';
import { revokedKeysHold, stoppedAccounts } from './subjects/stopped-accounts.fixture.js';

export const SLOW_MS = 600_000;

/** Filled a group at a time. A subject that sets a fault in the simulator, or freezes, is a group of its own. */
const subjectsOf = (release: ReleaseNumber): Record<string, Subject>[] => [
  { stops },
  release >= 2 ? { tiers, directory, ap2, accountedMonth, stoppedAccounts } : {},
  {
    keys,
    issuers,
    receivers,
    limits,
    tasks,
    amendments,
    holds,
    idempotencyKeys,
    text,
    statements,
    close,
    excusedMonths,
    searchable,
    bills,
    twinHolds,
    fees,
    refundAccount,
    revokedKeysHold,
    report,
  },
  { rails },
  { pending },
  { escalated },
  { search, lists },
];

/** Longer than a checkpoint, a match or a notification takes to follow its event. */
const AT_REST_MS = 2_000;
const WITH_FEES = /\/(budget\/(remaining|reserved)|usedAmount|available) was /;
/** The agent whose payments are in flight during an upgrade. */
const TRAVELLER = 'traveller';

/** What one release stored in a deployment, and what it answered about it. */
export class History {
  answers: Record<string, unknown> = {};
  private readonly stored: Record<string, Stored> = {};
  private readonly inFlight = [];
  private readonly stopped = [];

  private constructor(
    private readonly context: Context,
    private readonly travellerKey: Api,
  ) {}

  static async fill(context: Context, number: ReleaseNumber) {
    const history = new History(context, await context.outlay.keyFor('agent', TRAVELLER));
    for (const group of subjectsOf(number)) {
      await Promise.all(
        Object.entries(group).map(async ([name, fill]) => (history.stored[name] = await fill(context))),
      );
    }
    await history.remember();
    return history;
  }

  async read(wanted = (_: Stored) => true) {
    const subjects = Object.entries(this.stored).filter(([, stored]) => wanted(stored));
    return Object.fromEntries(
      await Promise.all(subjects.map(async ([name, stored]) => [name, await stored.read()])),
    );
  }

  /** Takes the answers as they are once they have stopped changing. */
  async remember() {
    await eventually(async () => {
      this.answers = await this.read();
      await sleep(AT_REST_MS);
      expect(await this.read()).toEqual(this.answers);
    });
  }

  /** Every remembered field has its value still. It waits, because consumers catch up after a start. */
  expectKept(wanted?, mayChange = /^$/) {
    return eventually(async () => {
      const now = await this.read(wanted);
      const losses = Object.keys(now).flatMap((name) => lossesIn(this.answers[name], now[name], name));
      expect(losses.filter((loss) => !mayChange.test(loss))).toEqual([]);
    }, 30_000);
  }

  /** All is kept but the figures that now count fees. A rebuild must give those again, and `finish` checks their values. */
  async expectUpgraded() {
    await this.expectKept(undefined, WITH_FEES);
    this.answers = await this.read();
  }

  /** Keeps what an auditor would: an export, a checkpoint, and bundles with kept and with erased text. */
  async keepEvidence() {
    const { outlay, release } = this.context;
    writeFileSync(this.file('export'), (await outlay.admin.get('/v1/ledger/export')).bytes);
    writeFileSync(this.file('checkpoint'), await get(outlay, '/v1/ledger/checkpoint'));
    for (const [index, { trace }] of this.answers.text.entries())
      await release.mustRun(
        ['trace', trace.paymentId, '--bundle', this.file(`bundle-${index}`)],
        this.asAdmin,
      );
  }

  /** Today's verifiers take the kept files and receipts, and the ledger as it is now extends them. */
  async expectEvidenceHolds() {
    const { outlay } = this.context;
    const key = ['--key', outlay.access.ledgerKey];
    await eventually(async () =>
      expect(await get(outlay, '/v1/ledger/verify')).toMatchObject({ intact: true, faults: [] }),
    );
    const exported = (await outlay.admin.get('/v1/ledger/export')).bytes;
    writeFileSync(this.file('export-now'), exported);
    copyFileSync(this.file('checkpoint'), this.file('audit-state'));
    const commands = [
      ...['export', 'bundle-0', 'bundle-1'].map((name) => ['verify', this.file(name)]),
      ['verify', this.file('export-now'), '--checkpoint', this.file('checkpoint')],
      ['audit', '--state', this.file('audit-state')],
    ];
    for (const command of commands) {
      const report = JSON.parse(await printedBy([...command, ...key, '--json'], this.asAdmin));
      expect(report).toMatchObject({ intact: true });
    }
    const keys = await get(outlay, '/.well-known/jwks.json');
    const decisions = this.answers.idempotencyKeys.map(({ body }) => verifyReceipt(body.receipt, keys));
    expect(decisions).toMatchObject([{ verdict: 'ALLOW' }, { verdict: 'DENY' }]);
  }

  /** The witness has cosigned all that the ledger holds. */
  expectWitnessed({ key }) {
    const { admin, access } = this.context.outlay;
    return eventually(async () => {
      const file = this.file('witnessed');
      writeFileSync(file, (await admin.get('/v1/ledger/export')).bytes);
      const keys = ['--key', access.ledgerKey, '--witness', key];
      const { records, witnessed } = JSON.parse(await printedBy(['verify', file, ...keys, '--json']));
      expect(witnessed).toMatchObject({ quorum: 1, records });
    });
  }

  /** Halves of a batch that PayPal refused for one item. It has taken them, and does not let them be read. */
  async leaveSplitBatch() {
    const { outlay } = this.context;
    const { email } = await outlay.simulator.must('GET', '/_sim/account');
    const wasSplitAndShared = async ({ id }) => {
      const { attempts } = await get(outlay, `/v1/trace/${id}`);
      const isShared = attempts.at(-1).data.request?.requestId !== id;
      return isShared && attempts.some(({ type }) => type.includes('batch-left'));
    };
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'read_error', times: 1_000 });
    // Only payouts that happen to wait together share a batch.
    await until(async () => {
      const [refused, ...others] = await Promise.all(
        [email, ...Array(7)].map((account) => this.traveller(account)),
      );
      const [{ body: failing }, ...payments] = await Promise.all([
        refused.pay('9.00'),
        ...others.map((agent) => this.propose(agent)),
      ]);
      await reaches(outlay, failing, 'failed');
      for (const payment of payments) await reaches(outlay, payment, 'pending');
      return (await Promise.all(payments.map(wasSplitAndShared))).includes(true);
    });
  }

  /** A payment that the executor is still repeating, since PayPal took it but neither says so nor lets it be read. */
  async leaveUnanswered() {
    const { outlay } = this.context;
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'read_error', times: 1_000 });
    await outlay.simulator.must('POST', '/_sim/faults', { fault: 'error_after_commit', times: 1 });
    await reaches(outlay, await this.propose(), 'unknown');
  }

  /** While the executor is down: approvals under stops that did not recall them. */
  async leaveStopped() {
    for (const verb of ['pause', 'revoke']) {
      const agent = await this.traveller();
      const { body: payment } = await agent.pay('9.00');
      await post(this.context.outlay, `/v1/mandates/${agent.mandate.id}/${verb}`);
      this.stopped.push({ agent, payment });
    }
  }

  /** The new executor sends neither, and the paused one is paid once it is released. */
  async expectStopsApplied() {
    const { outlay } = this.context;
    const [paused, revoked] = this.stopped;
    expect(await reaches(outlay, revoked.payment, 'failed')).toMatchObject({ stop: { cause: 'revocation' } });
    await reaches(outlay, this.inFlight.at(-1).payment, 'paid');
    for (const { agent } of this.stopped) expect(await outlay.transfersTo(agent.receiver)).toEqual([]);
    expect(
      await outlay.sql('SELECT FROM mandate_policy.payments WHERE id = $1 AND deadline > approved_at', [
        paused.payment.id,
      ]),
    ).toHaveLength(1);
    expect((await post(outlay, `/v1/mandates/${paused.agent.mandate.id}/resume`)).lifted.count).toBe(1);
    this.inFlight.push(paused);
  }

  private async traveller(account = `${randomUUID()}@example.com`) {
    const terms = officeTerms(TRAVELLER, { currency: 'GBP', nonce: randomUUID() });
    terms.payees[0].account = account;
    return new Agent(this.travellerKey, await post(this.context.outlay, '/v1/mandates', terms));
  }

  /** A payment that `finish` expects to be paid once. It is in no subject's answers. */
  async propose(given?) {
    const agent = given ?? (await this.traveller());
    const { status, body: payment } = await agent.pay('9.00');
    expect(status).toBe(201);
    this.inFlight.push({ agent, payment });
    return payment;
  }

  async finish() {
    const { outlay } = this.context;
    for (const { agent, payment } of this.inFlight) {
      await paidAndMatched(outlay, payment);
      expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
      expect(await agent.budget()).toMatchObject({ spent: '9.00', reserved: '0.00' });
    }
    // Each runs to its end, so that one that fails leaves no other at work during the next test.
    const finishing = Object.values(this.stored).map((stored) => stored.finish?.());
    await Promise.allSettled(finishing);
    await Promise.all(finishing);
  }

  async useNewFeatures() {
    for (const stored of Object.values(this.stored)) await stored.useNewFeatures?.();
  }

  file(name) {
    return join(this.context.outlay.folder, name);
  }

  private get asAdmin() {
    const { url, adminKey } = this.context.outlay.access;
    return { OUTLAY_URL: url, OUTLAY_KEY: adminKey };
  }
}
