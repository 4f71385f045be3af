import { Injectable } from '@nestjs/common';
import { actorOf, LIMITS, type Caller, type InlineResult, type InlineSession } from '#contracts';
import { Database, EventStore, type LockedStreams, type Transaction } from '#eventing';
import { inlineBreaches } from '#spending';
import { Batcher, Problem, StorageQuotaWorker } from '#service';
import { canonicalJson, sha256Hex } from '#signing';
import { newId } from '../ids.js';
import { slicer } from '../slices.js';
import { inlineCheckStream } from '../streams.js';

const FINGERPRINT_DIGITS = 16;
const MAX_WAITING_ACTIONS = { caller: 4 * LIMITS.batchActions, all: 64 * LIMITS.batchActions };
const MAX_UNPUBLISHED_EVENTS = 20_000;

interface Job extends InlineSession {
  readonly caller: Caller;
}

const busy = (detail: string): Problem =>
  new Problem(429, 'too-many-requests', `${detail} Wait, then send the same request again.`, {
    retryAfterSeconds: 1,
  });

/** A session is much signing. */
async function mapInSlices<Item, Result>(
  items: readonly Item[],
  map: (item: Item, index: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  const pause = slicer();
  for (const [index, item] of items.entries()) {
    results.push(map(item, index));
    await pause();
  }
  return results;
}

/** Judges actions against a mandate that came with them. It records, and has no way to reserve or pay. */
@Injectable()
export class InlineChecksService {
  /** One transaction at a time, which callers take turns to fill. */
  private readonly batcher = new Batcher<Job, InlineResult>({
    run: (jobs) => this.database.transaction((tx) => this.recordAll(tx, jobs)),
    maxBatch: 256,
    weight: { of: ({ actions }) => actions.length, maxPerBatch: LIMITS.batchActions },
  });

  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly quota: StorageQuotaWorker,
  ) {}

  async run(session: InlineSession, caller: Caller): Promise<InlineResult> {
    const { batcher } = this;
    if (
      batcher.waitingIn(caller.name).weight >= MAX_WAITING_ACTIONS.caller ||
      batcher.waiting.weight >= MAX_WAITING_ACTIONS.all
    )
      throw busy('Too many actions are waiting to be judged.');
    const slowed = this.quota.refusalOf(caller.name, session.actions.length);
    if (slowed) throw slowed;
    return batcher.submit({ ...session, caller }, caller.name);
  }

  private async recordAll(tx: Transaction, jobs: readonly Job[]): Promise<InlineResult[]> {
    const backlog = await tx.query(
      `SELECT FROM outbox WHERE is_deferred HAVING sum(size) > ${MAX_UNPUBLISHED_EVENTS}`,
    );
    if (backlog.length > 0) throw busy('Earlier checks have not reached the broker yet.');
    const streams = await this.eventStore.lock(
      tx,
      jobs.map(({ caller }) => inlineCheckStream(caller.name)),
    );
    const results: InlineResult[] = [];
    for (const job of jobs) results.push(await this.record(streams, job));
    await streams.flush();
    return results;
  }

  private async record(streams: LockedStreams, { mandate, actions, caller }: Job): Promise<InlineResult> {
    const nowMs = streams.lockedAtMs;
    const checkId = newId('chk', nowMs);
    const mandateHash = sha256Hex(canonicalJson(mandate));
    let rowHash = mandateHash;
    const rows = await mapInSlices(actions, (given, row) => {
      const action = { ...given, at: given.at ?? Math.floor(nowMs / 1_000) };
      const breaches = inlineBreaches(mandate, action);
      const verdict = breaches.length > 0 ? ('DENY' as const) : ('ALLOW' as const);
      rowHash = sha256Hex(
        rowHash + canonicalJson({ action, verdict, rules: breaches.map(({ rule }) => rule) }),
      );
      return { row, rowHash, action, verdict, breaches };
    });
    const fingerprint = rowHash.slice(0, FINGERPRINT_DIGITS);
    const stream = inlineCheckStream(caller.name);
    const common = { checkId, fingerprint, mandateHash, by: actorOf(caller) };
    await mapInSlices(rows, (row) => {
      const data = { ...row, ...common, mandate: row.row === 0 ? mandate : undefined };
      const { message } = streams.add({ type: 'check.inline-recorded', stream, data });
      this.quota.charge(caller.name, Buffer.byteLength(message));
    });
    const decisions = rows.map(({ verdict, breaches, action }) => ({
      verdict,
      rule: breaches[0]?.rule ?? '-',
      at: action.at,
    }));
    const denials = decisions.filter(({ verdict }) => verdict === 'DENY');
    const byRule: Record<string, number> = {};
    for (const { rule } of denials) byRule[rule] = (byRule[rule] ?? 0) + 1;
    const counts = { submitted: rows.length, allowed: rows.length - denials.length, denied: denials.length };
    return { decisions, report: { ...counts, breach_by_rule: byRule, fingerprint } };
  }
}
