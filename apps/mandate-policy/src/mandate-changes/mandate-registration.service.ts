import { Inject, Injectable } from '@nestjs/common';
import {
  budgetOf,
  changesBetween,
  emptyMeter,
  limitUsageOf,
  mandateIdOf,
  newTermsErrors,
  NO_USAGE,
  spansOfLimits,
  type MandateRecord,
  type VerifiedTerms,
} from '#spending';
import { actorOf, type Caller, type Mandate, type Registration, type Terms } from '#contracts';
import { Database, EventStore, hasRows, readClockMs, type Sql, type Transaction } from '#eventing';
import { Problem, SETTINGS } from '#service';
import { BudgetsService } from '../budgets/budgets.service.js';
import { warningsOfRates } from '../budgets/rate-warnings.js';
import { NOTHING_STOPPED } from '../holds/ending.js';
import { IssuersService } from '../issuers/issuers.service.js';
import type { PolicySettings } from '../settings.js';
import { StoredState } from '../state/stored-state.js';
import { effectsOfAmendment, warningsOfRuns } from './amendment.js';
import { MandateQueryService, mandateView } from '../mandates/mandate-query.service.js';
import { MandateRepository } from '../mandates/mandate.repository.js';

type Effects = Pick<Registration, 'isNew' | 'changes' | 'stopped' | 'warnings'>;

const NO_EFFECTS: Effects = { isNew: false, changes: [], stopped: NOTHING_STOPPED, warnings: [] };
const LIVE = `task IS NULL AND status IN ('active', 'paused')`;

/** Brings mandates and their amendments into being. */
@Injectable()
export class MandateRegistrationService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly mandates: MandateRepository,
    private readonly queries: MandateQueryService,
    private readonly issuers: IssuersService,
    private readonly budgets: BudgetsService,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {}

  /** Terms that were registered before give the same mandate, just as it stands. */
  async register(body: unknown, dryRun: boolean, caller: Caller): Promise<Registration> {
    // With the id in place of the name, terms that return to earlier ones still make a new version.
    const signed = await this.issuers.signedTermsIn(body, async (terms) => {
      const amended = await this.amendedBy(terms);
      if (!amended?.isByName) return terms;
      return changesBetween(amended.terms, terms).length === 0
        ? amended.terms
        : { ...terms, supersedes: amended.id };
    });
    const id = mandateIdOf(signed, this.settings.deployment);
    const amended = await this.amendedBy(signed.terms);
    await this.budgets.assertUsableBy(signed.terms);
    await this.issuers.assertCanSignAp2(signed.terms);
    const rootId = amended?.rootId ?? id;
    const draft: MandateRecord = {
      id,
      rootId,
      budgetId: rootId,
      parent: undefined,
      task: undefined,
      terms: signed.terms,
      issuer: signed.issuer,
      createdAt: new Date(await readClockMs(this.database)).toISOString(),
    };
    const { preview, ...effects } = await this.database.transaction((tx) =>
      this.apply(tx, draft, amended, dryRun ? undefined : { signed, caller }),
    );
    return { ...((dryRun && preview) || (await this.queries.get(id, caller))), ...effects, dryRun };
  }

  private async apply(
    tx: Transaction,
    draft: MandateRecord,
    amended: MandateRecord | undefined,
    order: { signed: VerifiedTerms; caller: Caller } | undefined,
  ): Promise<Effects & { preview?: Mandate }> {
    const { id, rootId, terms } = draft;
    // The name's lock is that of a stream without events.
    await this.eventStore.lock(tx, [rootId, ...(terms.name === undefined ? [] : [`name/${terms.name}`])]);
    if (await hasRows(tx, 'SELECT FROM mandates WHERE id = $1', [id])) return NO_EFFECTS;
    const errors = newTermsErrors(terms);
    if (errors.length > 0) throw Problem.invalid(errors);
    const state = new StoredState();
    await state.readMandates(tx, amended ? [amended, draft] : []);
    if (amended) assertAmendable(amended, state);
    await assertNameFree(tx, draft);
    const { events = [], stopped = NOTHING_STOPPED } = amended
      ? await effectsOfAmendment(tx, state, amended, draft)
      : {};
    const warnings = [
      ...(await warningsAbout(tx, draft)),
      ...(await warningsOfRates(tx, terms)),
      ...(amended ? await warningsOfRuns(tx, state, amended, draft) : []),
    ];
    if (order) {
      const previousId = amended?.isByName ? amended.id : undefined;
      const data = { mandateId: id, rootId, ...order.signed, previousId, by: actorOf(order.caller) };
      await this.eventStore.record(tx, [{ type: 'mandate.registered', stream: rootId, data }, ...events]);
    }
    return {
      isNew: true,
      changes: amended ? changesBetween(amended.terms, terms) : [],
      stopped,
      warnings,
      preview: amended
        ? { ...mandateView(draft, state), status: state.status(amended) }
        : unusedView(draft, state.nowMs),
    };
  }

  private async amendedBy({ supersedes, agent, currency, name }: Terms): Promise<MandateRecord | undefined> {
    if (supersedes === undefined) return undefined;
    const amended = (await this.mandates.resolve([supersedes])).get(supersedes);
    if (!amended || amended.parent)
      throw Problem.invalidField(
        'supersedes',
        'must be the id of a registered mandate, or its name, and not of a task',
      );
    if (agent !== amended.terms.agent)
      throw Problem.invalidField('agent', 'must stay the same in an amendment');
    if (currency !== amended.terms.currency)
      throw Problem.invalidField('currency', 'must stay the same in an amendment, which keeps what was used');
    if (amended.terms.name !== undefined && name !== amended.terms.name)
      throw Problem.invalidField('name', `must stay ${JSON.stringify(amended.terms.name)} in an amendment`);
    return amended;
  }
}

function assertAmendable(amended: MandateRecord, state: StoredState): void {
  const status = state.status(amended);
  if (status === 'revoked')
    throw Problem.conflict('supersedes names a revoked mandate, and revoking is final. Issue a new mandate.');
  if (status === 'superseded')
    throw Problem.conflict(
      `supersedes names a mandate that was amended already. Amend ${state.successor(amended)}.`,
    );
}

async function assertNameFree(sql: Sql, { rootId, terms: { name } }: MandateRecord): Promise<void> {
  if (name === undefined) return;
  const [holder] = await sql.query<{ id: string }>(
    `SELECT id FROM mandates WHERE name = $1 AND root_id <> $2 AND ${LIVE}`,
    [name, rootId],
  );
  if (holder)
    throw Problem.conflict(
      `The name ${JSON.stringify(name)} belongs to ${holder.id}. To amend that mandate, give its id as supersedes.`,
    );
}

async function warningsAbout(sql: Sql, { rootId, terms }: MandateRecord): Promise<string[]> {
  if (terms.name !== undefined) return [];
  const others = await sql.query<{ id: string }>(
    `SELECT id FROM mandates WHERE agent = $1 AND terms->>'currency' = $2 AND root_id <> $3 AND ${LIVE} ORDER BY created_at DESC LIMIT 5`,
    [terms.agent, terms.currency, rootId],
  );
  return others.map(
    ({ id }) =>
      `${terms.agent} has another live mandate in ${terms.currency}, ${id}. Both can spend. ` +
      'If this one was meant to replace it, revoke one; a name prevents this.',
  );
}

function unusedView({ id, terms, issuer, createdAt }: MandateRecord, nowMs: number): Mandate {
  const meters = spansOfLimits(terms, { budgetId: id, path: [id] }, nowMs).map(
    ({ key, startMs }) => [key, emptyMeter(startMs)] as const,
  );
  return {
    id,
    ...terms,
    status: 'active',
    budget: budgetOf(terms, NO_USAGE),
    limitUsage: limitUsageOf(terms, { ...NO_USAGE, meters: Object.fromEntries(meters) }, nowMs),
    rootId: id,
    parentId: null,
    task: null,
    issuer,
    supersededBy: null,
    createdAt,
  };
}
