import { Injectable } from '@nestjs/common';
import {
  actorOf,
  LIMITS,
  type Caller,
  type DomainEvent,
  type PayeeDetails,
  type PayeeRequest,
  type PayeeResults,
} from '#contracts';
import { errorIf, isSamePerson, newAccountErrors } from '#spending';
import { Problem, StorageQuotaWorker } from '#service';
import { hashText } from '../payments/proposal-texts.js';
import { NO_MATCHES, paidElsewhere, readMatches } from './matches.js';
import { PayeeChanges, type PayeeChange } from './payee-changes.js';
import { askersOf, isSame, type PayeeState } from '../directory/payee-state.js';
import { groupsBeyond, mayAskFor, type Reach } from './reach.js';
import { ReachService } from './reach.service.js';

type Requested = DomainEvent<'payee.requested'>;
type Joined = DomainEvent<'payee.request-joined'>;

/** About what a request's event and row take. */
const REQUEST_BYTES = 2_000;

/** One answer whatever the cause, so that it says nothing of a payee that the agent may not see. */
const outOfReach = ({ groups }: Reach): Problem =>
  Problem.forbidden(
    groups.length === 0
      ? 'You have no payeeGroups, so you cannot ask for this payee. Ask a person.'
      : `You may ask only for payees in your payeeGroups (${groups.slice(0, LIMITS.groups).join(', ')}), under an id that is free for them. Ask a person.`,
  );

/** Who asked decides whose payments an open change holds, and who may not approve it. So each further asker is noted. */
function joining(state: PayeeState | undefined, caller: Caller): Joined | undefined {
  if (!state?.isOpen) return undefined;
  const isCounted = askersOf(state.latest).some((asker) =>
    caller.role === 'agent'
      ? asker.role === 'agent' && asker.name === caller.name
      : asker.role !== 'agent' && isSamePerson(asker, caller),
  );
  const data = { payeeId: state.id, version: state.latest.version, by: actorOf(caller) };
  return isCounted ? undefined : { type: 'payee.request-joined', data };
}

/** Notices go by `replacesAccount`, so it also names an account that the id or the name is paid at elsewhere. */
async function withOldAccounts(
  { tx, payees, time }: PayeeChange,
  events: readonly Requested[],
): Promise<Requested[]> {
  const states = events.map(({ data: { payeeId: id, ...asked } }) => ({
    id,
    latest: { ...asked, askedAt: time.toISOString() },
    isOpen: true,
    inForce: payees.get(id)?.inForce ?? null,
    suspension: null,
  }));
  const matches = await readMatches(tx, states);
  return events.map(({ type, data }) => {
    const [paid] = paidElsewhere(matches.get(data.payeeId) ?? NO_MATCHES);
    return { type, data: { ...data, replacesAccount: data.replacesAccount ?? paid?.account } };
  });
}

/** An open request is never replaced: an approver who has read one must not approve another. */
function requestFor(
  state: PayeeState | undefined,
  details: PayeeDetails,
  caller: Caller,
): Requested | Problem | undefined {
  if (state?.isOpen) {
    if (isSame(state.latest, details)) return undefined;
    return Problem.conflict(
      'Another request for this payee waits for an answer. A person must reject that one first.',
    );
  }
  if (state && !state.suspension && isSame(state.inForce, details)) return undefined;
  const { id: payeeId, name, rail, account, groups } = details;
  const before = state?.inForce?.account;
  const data = {
    payeeId,
    version: (state?.latest.version ?? 0) + 1,
    name,
    rail,
    account,
    groups: [...new Set(groups)],
    askedBy: actorOf(caller),
    replacesAccount: before === account ? undefined : before,
  };
  return { type: 'payee.requested', data };
}

@Injectable()
export class PayeeRequestsService {
  constructor(
    private readonly changes: PayeeChanges,
    private readonly reaches: ReachService,
    private readonly quota: StorageQuotaWorker,
  ) {}

  /** Says whether a request was opened. */
  async ask(request: PayeeRequest, caller: Caller): Promise<boolean> {
    const errors = newAccountErrors(request.account, 'account');
    if (errors.length > 0) throw Problem.invalid(errors);
    const { text, textHashes } = hashText(request);
    const reach = await this.reaches.of(caller);
    const ask = async (change: PayeeChange): Promise<boolean> => {
      const state = change.payees.get(request.id);
      const groups = [...request.groups, ...(reach ? groupsBeyond(state, reach) : [])];
      const event =
        reach && (!mayAskFor(state, request.groups, reach) || new Set(groups).size > LIMITS.groups)
          ? outOfReach(reach)
          : requestFor(state, { ...request, groups }, caller);
      // Before any refusal, or an agent without room could test which ids are taken and leave no trace.
      if (reach && event) await this.assertRoomFor(change, caller.name);
      if (event instanceof Problem) throw event;
      if (!event) {
        const joined = joining(state, caller);
        if (!joined) return false;
        change.add(joined);
        this.quota.charge(caller.name, REQUEST_BYTES);
        return false;
      }
      for (const { type, data } of await withOldAccounts(change, [event]))
        change.add({ type, data: { ...data, ...textHashes } });
      if (text)
        await change.tx.query(
          'INSERT INTO payee_texts (payee_id, version, asked_at, salt, content) VALUES ($1, $2, $3, $4, $5)',
          [request.id, event.data.version, change.time, text.salt, text.content],
        );
      this.quota.charge(caller.name, REQUEST_BYTES + Buffer.byteLength(text?.content ?? ''));
      return true;
    };
    // The lock of a stream without events makes the count of an agent's requests exact.
    return this.changes.run([request.id], ask, reach ? [`requests/${caller.name}`] : []);
  }

  private async assertRoomFor({ tx }: PayeeChange, agent: string): Promise<void> {
    const open = await tx.query(`SELECT FROM payees WHERE asking_agent = $1 AND status = 'pending'`, [agent]);
    if (open.length >= LIMITS.openPayeeRequests)
      throw Problem.tooManyRequests(
        `You have ${LIMITS.openPayeeRequests} open requests for payees. Ask for more when a person has answered some.`,
        60,
      );
  }

  async askForMany(payees: readonly PayeeDetails[], caller: Caller): Promise<PayeeResults> {
    const firstAt = new Map(payees.map(({ id }, index) => [id, index] as const).reverse());
    const errors = payees.flatMap(({ id, account }, index) => [
      ...newAccountErrors(account, `payees[${index}].account`),
      ...errorIf(firstAt.get(id) !== index, `payees[${index}].id`, 'is used by an earlier payee'),
    ]);
    if (errors.length > 0) throw Problem.invalid(errors.slice(0, 20));
    return this.changes.run([...firstAt.keys()], async (change) => {
      const events: Requested[] = [];
      const items = payees.map((details): PayeeResults['items'][number] => {
        const { id } = details;
        const state = change.payees.get(id);
        // A list that is imported again must not reopen what a person has stopped or turned down.
        if (state?.suspension && !state.isOpen)
          return { id, result: 'refused', detail: 'It is suspended. To lift that, ask for it by itself.' };
        const event = requestFor(state, details, caller);
        if (event instanceof Problem) return { id, result: 'refused', detail: event.message };
        if (!event) {
          const joined = joining(state, caller);
          if (joined) change.add(joined);
          return { id, result: 'unchanged' };
        }
        const review = state?.rejected?.find((each) => isSame(each, details))?.review;
        if (review) {
          const note = review.note ? `, with the note ${JSON.stringify(review.note)}` : '';
          const detail = `This was rejected before${note}. To try again, ask for it by itself.`;
          return { id, result: 'refused', detail };
        }
        events.push(event);
        return { id, result: state?.inForce ? 'change_requested' : 'requested' };
      });
      const changing = new Set<string>();
      for (const [index, { type, data }] of (await withOldAccounts(change, events)).entries()) {
        change.add({ type, data: { ...data, batch: { nth: index + 1, of: events.length } } });
        if (data.replacesAccount !== undefined) changing.add(data.payeeId);
      }
      return {
        items: items.map((item) =>
          changing.has(item.id) ? { ...item, result: 'change_requested' as const } : item,
        ),
      };
    });
  }
}
