import { Injectable } from '@nestjs/common';
import {
  actorOf,
  LIMITS,
  type Caller,
  type DomainEvent,
  type PayeeDetails,
  type PayeeRequest,
  type PayeeResults,
  type PayeeVersion,
} from '#contracts';
import { accountErrors, errorIf } from '#mandate-rules';
import { Problem, StorageQuotaWorker } from '#service';
import type { PayeeState } from '../directory/payee-state.js';
import { hashText } from '../payments/proposal-texts.js';
import { PayeeChanges, type PayeeChange } from './payee-changes.js';

type Requested = DomainEvent<'payee.requested'>;

/** About what a request's event and row take. */
const REQUEST_BYTES = 2_000;

function isSame(version: PayeeVersion | null, { name, rail, account, groups }: PayeeDetails): boolean {
  if (version?.name !== name || version.rail !== rail || version.account !== account) return false;
  return (
    new Set([...version.groups, ...groups]).size === version.groups.length &&
    version.groups.length === new Set(groups).size
  );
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
    private readonly quota: StorageQuotaWorker,
  ) {}

  /** Says whether a request was opened. */
  async ask(request: PayeeRequest, caller: Caller): Promise<boolean> {
    const errors = accountErrors(request.account, 'account');
    if (errors.length > 0) throw Problem.invalid(errors);
    const { text, textHashes } = hashText(request);
    const isAgent = caller.role === 'agent';
    const ask = async (change: PayeeChange): Promise<boolean> => {
      const event = requestFor(change.payees.get(request.id), request, caller);
      if (event instanceof Problem) throw event;
      if (!event) return false;
      if (isAgent) await this.assertRoomFor(change, caller.name);
      change.add({ ...event, data: { ...event.data, ...textHashes } });
      if (text)
        await change.tx.query(
          'INSERT INTO payee_texts (payee_id, version, asked_at, salt, content) VALUES ($1, $2, $3, $4, $5)',
          [request.id, event.data.version, change.time, text.salt, text.content],
        );
      this.quota.charge(caller.name, REQUEST_BYTES + Buffer.byteLength(text?.content ?? ''));
      return true;
    };
    // The lock of a stream without events makes the count of an agent's requests exact.
    return this.changes.run([request.id], ask, isAgent ? [`requests/${caller.name}`] : []);
  }

  private async assertRoomFor({ tx }: PayeeChange, agent: string): Promise<void> {
    const open = await tx.query(`SELECT FROM payees WHERE asking_agent = $1 AND status = 'pending'`, [agent]);
    if (open.length >= LIMITS.openPayeeRequests)
      throw new Problem(
        429,
        'too-many-requests',
        `You have ${LIMITS.openPayeeRequests} open requests for payees. Ask for more when a person has answered some.`,
        { retryAfterSeconds: 60 },
      );
  }

  async askForMany(payees: readonly PayeeDetails[], caller: Caller): Promise<PayeeResults> {
    const firstAt = new Map(payees.map(({ id }, index) => [id, index] as const).reverse());
    const errors = payees.flatMap(({ id, account }, index) => [
      ...accountErrors(account, `payees[${index}].account`),
      ...errorIf(firstAt.get(id) !== index, `payees[${index}].id`, 'is used by an earlier payee'),
    ]);
    if (errors.length > 0) throw Problem.invalid(errors.slice(0, 20));
    return this.changes.run([...firstAt.keys()], (change) => {
      const events: Requested[] = [];
      const items = payees.map((details): PayeeResults['items'][number] => {
        const { id } = details;
        const state = change.payees.get(id);
        // A list that is imported again must not reopen what a person has stopped or turned down.
        if (state?.suspension && !state.isOpen)
          return { id, result: 'refused', detail: 'It is suspended. To lift that, ask for it by itself.' };
        const event = requestFor(state, details, caller);
        if (event instanceof Problem) return { id, result: 'refused', detail: event.message };
        if (!event) return { id, result: 'unchanged' };
        if (isSame(state?.latest ?? null, details))
          return {
            id,
            result: 'refused',
            detail: 'This was rejected before. To try again, ask for it by itself.',
          };
        events.push(event);
        return { id, result: state?.inForce ? 'change_requested' : 'requested' };
      });
      events.forEach((event, index) =>
        change.add({ ...event, data: { ...event.data, batch: { nth: index + 1, of: events.length } } }),
      );
      return { items };
    });
  }
}
