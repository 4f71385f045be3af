import { Body, Controller, Param } from '@nestjs/common';
import {
  actorOf,
  ROUTES,
  type BodyOf,
  type Caller,
  type DirectoryPayee,
  type PayeeApprovals,
  type PayeeResults,
  type ReasonBody,
  type Review,
  type SuspendedPayee,
} from '#contracts';
import { isSamePerson, recipientOfAccount } from '#spending';
import { CallerOf, Problem, Route } from '#service';
import { HoldsService, type AccountMove } from '../holds/holds.service.js';
import { SeparationService } from '../holds/separation.service.js';
import { lockNames, recipientLock } from '../locks.js';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { NO_MATCHES, paidElsewhere, readMatches, type Matches } from './matches.js';
import { PayeeChanges, type PayeeChange } from './payee-changes.js';
import { noSuchPayee, PayeeQueryService } from './payee-query.service.js';
import {
  accountToStop,
  askersOf,
  recipientsLeft,
  statusOf,
  type PayeeState,
} from '../directory/payee-state.js';
import { cautionsOf } from './payee-view.js';

type PayeeAnswer = BodyOf<typeof ROUTES.payees.approve>;

function openRequestOf(state: PayeeState | undefined, version: number | undefined): PayeeState | Problem {
  if (!state) return noSuchPayee();
  if (!state.isOpen)
    return Problem.conflict(`The payee is ${statusOf(state)}, and no request waits for an answer.`);
  if (version !== undefined && version !== state.latest.version)
    return Problem.conflict(
      `Version ${state.latest.version} is open, and not the one that you looked at. Look again.`,
    );
  return state;
}

function reasonToLook(state: PayeeState | undefined, matches: Matches = NO_MATCHES): string | undefined {
  const cautions = state ? cautionsOf(state, matches) : [];
  return cautions.length === 0 ? undefined : `${cautions.join(' ')} Look at it, and approve it by itself.`;
}

/** What people say of payees. */
@Controller()
export class PayeeAnswersController {
  constructor(
    private readonly changes: PayeeChanges,
    private readonly holds: HoldsService,
    private readonly separation: SeparationService,
    private readonly payees: PayeeQueryService,
    private readonly payments: PaymentQueryService,
  ) {}

  @Route(ROUTES.payees.approve)
  async approve(
    @Param('id') id: string,
    @Body() { note, version }: PayeeAnswer,
    @CallerOf() caller: Caller,
  ): Promise<DirectoryPayee> {
    const { stillPaying } = await this.payees.get(id, caller);
    const moves: AccountMove[] = [];
    const refusal = await this.changes.run([id], async (change) => {
      const matches = await readMatches(change.tx, [...change.payees.values()]);
      return this.approveOne(change, id, { version, note }, caller, moves, matches.get(id));
    });
    if (refusal) throw refusal;
    await this.holds.endForbiddenFor([id]);
    await this.holds.endHeldFor(moves);
    return { ...(await this.payees.get(id, caller)), stillPaying };
  }

  /** Two requests that clash each see the other, whether it is open or approved by then, so they need no common lock. */
  @Route(ROUTES.payees.approveMany)
  async approveMany(
    @Body() { ids, versions, routineOnly, note }: PayeeApprovals,
    @CallerOf() caller: Caller,
  ): Promise<PayeeResults> {
    if (versions && versions.length !== ids.length)
      throw Problem.invalidField('versions', 'must have one for each of ids');
    const wanted = new Map(ids.map((id, index) => [id, versions?.[index]]));
    const moves: AccountMove[] = [];
    const items = await this.changes.run(ids, async (change) => {
      const mustBeRoutine = routineOnly === true || !versions;
      const matches = await readMatches(change.tx, [...change.payees.values()]);
      return [...wanted].map(([id, version]): PayeeResults['items'][number] => {
        const detail =
          (mustBeRoutine ? reasonToLook(change.payees.get(id), matches.get(id)) : undefined) ??
          this.approveOne(change, id, { version, note }, caller, moves, matches.get(id))?.message;
        return { id, result: detail === undefined ? 'approved' : 'refused', detail };
      });
    });
    await this.holds.endForbiddenFor(ids);
    await this.holds.endHeldFor(moves);
    return { items };
  }

  /** Adds to `moves` what the approval leads away from. */
  private approveOne(
    change: PayeeChange,
    id: string,
    { version, note }: PayeeAnswer,
    caller: Caller,
    moves: AccountMove[],
    matches: Matches = NO_MATCHES,
  ): Problem | undefined {
    const state = openRequestOf(change.payees.get(id), version);
    if (state instanceof Problem) return state;
    const { askedAt, review, ...details } = state.latest;
    const askers = askersOf(state.latest);
    if (askers.some((asker) => isSamePerson(caller, asker)))
      return Problem.forbidden('You asked for this payee, so someone else must approve it.');
    const conflict = this.separation.conflictWith(
      caller,
      askers.map((asker) => ({ ...asker, part: 'asked for this payee' })),
    );
    if (conflict !== undefined) return Problem.forbidden(conflict);
    const others = [...new Set(paidElsewhere(matches).map(({ account }) => account))];
    moves.push({ recipients: recipientsLeft(state, others), askers });
    change.add({
      type: 'payee.approved',
      data: {
        payeeId: id,
        ...details,
        otherAccounts: others.length > 0 ? others : undefined,
        review: reviewBy(caller, note),
      },
    });
    return undefined;
  }

  @Route(ROUTES.payees.reject)
  async reject(
    @Param('id') id: string,
    @Body() { note, version }: PayeeAnswer,
    @CallerOf() caller: Caller,
  ): Promise<DirectoryPayee> {
    await this.changes.run([id], ({ payees, add }) => {
      const state = openRequestOf(payees.get(id), version);
      if (state instanceof Problem) throw state;
      add({
        type: 'payee.rejected',
        data: { payeeId: id, version: state.latest.version, review: reviewBy(caller, note) },
      });
    });
    return this.payees.get(id, caller);
  }

  /** The account's lock waits for approvals in progress under any mandate, and all later ones see the suspension. */
  @Route(ROUTES.payees.suspend)
  async suspend(
    @Param('id') id: string,
    @Body() { reason }: ReasonBody,
    @CallerOf() caller: Caller,
  ): Promise<Omit<SuspendedPayee, 'recall'>> {
    await this.changes.run([id], async ({ tx, payees, add }) => {
      const state = payees.get(id);
      if (!state) throw noSuchPayee();
      if (statusOf(state) === 'suspended') return;
      const account = accountToStop(state);
      await lockNames(tx, [recipientLock(recipientOfAccount(account))]);
      add({ type: 'payee.suspended', data: { payeeId: id, account, reason, by: actorOf(caller) } });
    });
    const payee = await this.payees.get(id, caller);
    const recipients = payee.suspension?.accounts.map(recipientOfAccount) ?? [];
    return { ...payee, ...(await this.payments.inFlight({ recipients })) };
  }

  @Route(ROUTES.payees.erase)
  async erase(
    @Param('id') id: string,
    @Body() { reason }: ReasonBody,
    @CallerOf() caller: Caller,
  ): Promise<DirectoryPayee> {
    await this.changes.run([id], ({ payees, add }) => {
      const state = payees.get(id);
      if (!state) throw noSuchPayee();
      add({
        type: 'payee.text-erased',
        data: { payeeId: id, version: state.latest.version, reason, by: actorOf(caller) },
      });
    });
    return this.payees.get(id, caller);
  }
}

const reviewBy = (caller: Caller, note: string | undefined): Review => ({ by: actorOf(caller), note });
