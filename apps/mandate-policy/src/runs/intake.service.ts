import { Inject, Injectable } from '@nestjs/common';
import { actorOf, type Caller, type DomainEvent } from '#contracts';
import { Database, EventStore, isUniqueViolation, readClockMs, type Sql, type Transaction } from '#eventing';
import { formatAmount } from '#money';
import { Problem, SETTINGS, StorageQuotaWorker } from '#service';
import { payTimeOf, UNKNOWN_MANDATE, type MandateRecord } from '#spending';
import { holdExpiryOf } from '../decisions/decision-events.js';
import { payAtErrors } from '../decisions/request.js';
import { newId } from '../ids.js';
import { ifVisibleTo, MandateRepository } from '../mandates/mandate.repository.js';
import type { PolicySettings } from '../settings.js';
import { callerStream } from '../streams.js';
import type { Source } from './item-requests.js';
import { readProgress } from './items.js';
import { ReservingService } from './reserving.service.js';
import type { Draft } from './run-body.js';
import { readRuns, type StoredRun } from './run-rows.js';
import { evolveRun, nameKeyOf, type RunEvent, type RunHeader, type RunState } from './run-state.js';
import { SurveyService, type Survey } from './survey.service.js';

export interface Submitted {
  readonly draft: Draft;
  readonly caller: Caller;
  /** Absent for a dry run. */
  readonly idempotency: RunHeader['idempotency'];
  readonly traceparent?: string | undefined;
  /** In place of the one that the draft names. */
  readonly mandate?: MandateRecord;
  /** Runs under the root's lock just before the run is opened, and refuses it by throwing. */
  readonly check?: (tx: Transaction) => Promise<void>;
}

function unknownMandate(currency: string): Survey {
  const nothing = {
    count: 0,
    total: formatAmount(0n, currency),
    fees: formatAmount(0n, currency),
    refusedCount: 0,
  };
  const judgement = { ...nothing, breaches: [UNKNOWN_MANDATE], shortfalls: [], tiers: [], concerns: [] };
  return { judgement: { verdict: 'DENY', ...judgement }, refused: [], repeatConcerns: [], costs: new Map() };
}

/** Takes a run in: it judges all items together, and only then has them reserved. */
@Injectable()
export class IntakeService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly mandates: MandateRepository,
    private readonly surveys: SurveyService,
    private readonly reserving: ReservingService,
    private readonly quota: StorageQuotaWorker,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {}

  /** It answers once the run is decided. What a dry run comes to is only in the answer and the ledger. */
  async submit(submitted: Submitted): Promise<{ run: RunState; replayed: boolean }> {
    const { draft, caller, idempotency, traceparent } = submitted;
    const named = submitted.mandate ?? (await this.mandates.resolve([draft.mandateId])).get(draft.mandateId);
    const mandate = ifVisibleTo(caller, named);
    const earlier = await this.findEarlier(this.database, submitted, mandate);
    if (earlier) return { run: await this.resume(earlier, submitted, mandate), replayed: true };
    const slowed = this.quota.refusalOf(caller.name, draft.items.length);
    if (slowed) throw slowed;
    const nowMs = await readClockMs(this.database);
    const header = headerOf(submitted, mandate, nowMs);
    const source = mandate && { header, mandate, caller, traceparent };
    const survey = source ? await this.surveys.survey(source, draft.items) : unknownMandate(draft.currency);
    const { judgement, refused, repeatConcerns: concerns } = survey;
    const isWhollyDenied = judgement.breaches.length + judgement.shortfalls.length > 0;
    const expiresAt = holdExpiryOf(mandate?.terms, this.settings, nowMs, Date.parse(header.payAt ?? '') || 0);
    const event: DomainEvent =
      mandate && idempotency && !isWhollyDenied
        ? {
            type: 'run.opened',
            data: {
              ...header,
              rootId: mandate.rootId,
              mustHold: judgement.verdict === 'HOLD',
              concerns,
              expiresAt,
            },
          }
        : { type: 'run.checked', data: { ...header, ...judgement, refused } };
    const run = await this.record(event, submitted, mandate);
    // Another call with this key came first.
    if (!run) return this.submit(submitted);
    if (source && run.status === 'deciding')
      return { run: await this.reserving.reserve(source, run, draft.items, survey.costs), replayed: false };
    return { run, replayed: false };
  }

  private async record(
    event: DomainEvent,
    submitted: Submitted,
    mandate?: MandateRecord,
  ): Promise<RunState | undefined> {
    const { caller, traceparent } = submitted;
    const stream = mandate?.rootId ?? callerStream(caller.name);
    try {
      return await this.database.transaction(async (tx) => {
        await this.eventStore.lock(tx, [stream]);
        if (await this.findEarlier(tx, submitted, mandate)) return undefined;
        await submitted.check?.(tx);
        const [stored] = await this.eventStore.record(tx, [{ ...event, stream, traceparent }]);
        tx.afterCommit(() => this.quota.charge(caller.name, Buffer.byteLength(stored?.message ?? '')));
        return evolveRun(undefined, stored?.event as RunEvent);
      });
    } catch (error) {
      // Under another mandate's lock.
      if (isUniqueViolation(error) && (await this.findEarlier(this.database, submitted, mandate)))
        return undefined;
      throw error;
    }
  }

  /** The run that this key has made. It throws if the key or the name is taken by another. */
  private async findEarlier(
    sql: Sql,
    { draft, idempotency }: Submitted,
    mandate: MandateRecord | undefined,
  ): Promise<StoredRun | undefined> {
    const runs = await readRuns(
      sql,
      `key_hash = $1 OR (stream = $2 AND name_key = $3 AND status <> 'denied')`,
      [idempotency?.keyHash, mandate?.rootId, draft.retryOf === undefined ? nameKeyOf(draft.name) : null],
    );
    const own = runs.find((run) => run.idempotency?.keyHash === idempotency?.keyHash);
    if (own && own.idempotency?.bodyHash !== idempotency?.bodyHash)
      throw new Problem(
        422,
        'idempotency-key-reused',
        `This Idempotency-Key was used with a different body, for the run ${own.runId}. If this is that same run, follow that id and send nothing more.`,
      );
    if (!own && runs[0])
      throw new Problem(
        409,
        'run-name-taken',
        `The name ${JSON.stringify(draft.name)} is used under this mandate already${mandate?.parent ? '' : `, by ${runs[0].runId}`}. If this is that same run, send nothing more. Otherwise give it another name.`,
      );
    return own;
  }

  /** Goes on from the last item that is on the record. */
  private async resume(
    run: StoredRun,
    { draft, caller, traceparent }: Submitted,
    mandate?: MandateRecord,
  ): Promise<RunState> {
    if (run.status !== 'deciding' || mandate?.rootId !== run.stream) return run;
    const { count, lastLine } = await readProgress(this.database, run.runId);
    // A retry's items are read afresh, and more may have failed meanwhile.
    const rest = draft.items.filter(({ line }) => line > lastLine).slice(0, run.itemCount - count);
    const source: Source = { header: run, mandate, caller, traceparent };
    return this.reserving.reserve(source, run, rest, (await this.surveys.survey(source, rest)).costs);
  }
}

function headerOf(
  { draft, caller, idempotency }: Submitted,
  mandate: MandateRecord | undefined,
  nowMs: number,
): RunHeader {
  const { name, currency, audience, intent, retryOf, items } = draft;
  const errors = payAtErrors(draft.payAt, mandate, nowMs);
  if (errors.length > 0) throw Problem.invalid(errors);
  const payAtMs = draft.payAt === undefined ? 0 : payTimeOf(draft.payAt, mandate?.terms.timeZone);
  return {
    runId: newId('run', nowMs),
    rootId: mandate?.rootId,
    name,
    mandateId: mandate?.id ?? draft.mandateId,
    agent: mandate?.terms.agent ?? caller.name,
    task: mandate?.task,
    by: actorOf(caller),
    currency,
    audience,
    intent,
    payAt: payAtMs > nowMs ? new Date(payAtMs).toISOString() : undefined,
    retryOf,
    itemCount: items.length,
    idempotency,
  };
}
