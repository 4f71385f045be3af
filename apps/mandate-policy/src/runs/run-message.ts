import type { PaymentStatus, Run, RunCheck, RunStatus } from '#contracts';
import { describeTiers, unmetTiers } from '#spending';
import type { StoredRun } from './run-rows.js';
import type { RunState } from './run-state.js';

type Judged = Omit<RunCheck, 'statusMessage'>;

const FOLLOW = 'Do not send it again; follow its status.';

const items = (count: number): string => `${count} ${count === 1 ? 'item' : 'items'}`;
const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');
const sumIn = ({ count, total, currency }: Judged): string =>
  `${items(count)} of ${total} ${currency} in all`;

const refusalsIn = ({ refusedCount }: Judged): string | false =>
  refusedCount > 0 &&
  `${items(refusedCount)} ${refusedCount === 1 ? 'was' : 'were'} refused, and will not be paid.`;

const causeOfDenial = ({ judgement }: RunState): string =>
  (judgement?.breaches[0] ?? judgement?.shortfalls[0])?.message ?? 'No item is left that its mandate allows.';

function needsOf({ concerns, tiers, given }: RunState): string {
  const people = describeTiers(unmetTiers(tiers, given)) || 'one person';
  return sentences(...concerns.map(({ message }) => message), `It needs approval by ${people}.`);
}

export function checkMessageOf(view: Judged, run: RunState): string {
  const outcome =
    view.verdict === 'DENY'
      ? `This run would be denied. ${causeOfDenial(run)}`
      : `This run would be ${view.verdict === 'HOLD' ? 'held' : 'allowed'}, with ${sumIn(view)}.`;
  return sentences(
    outcome,
    view.verdict === 'HOLD' && needsOf(run),
    refusalsIn(view),
    'Nothing was reserved or paid.',
  );
}

const countIn = ({ byStatus }: Run, ...statuses: PaymentStatus[]): number =>
  statuses.reduce((sum, status) => sum + (byStatus[status]?.count ?? 0), 0);

function failuresIn(view: Run): string | false {
  const unpaid = countIn(view, 'failed', 'returned', 'expired');
  return (
    unpaid > 0 &&
    `${unpaid} failed, expired or came back; retry the run to propose those that have not been retried.`
  );
}

/** A stop fails the items that the executor had, and rejects the others. A retry takes both, but none before the run's date. */
function stoppedIn(view: Run, isDue: boolean): string | false {
  const unpaid = view.count - countIn(view, 'paid', 'approved', 'awaiting_payer', 'pending', 'unknown');
  const advice = isDue
    ? 'retry the run to propose those that have not been retried or cancelled'
    : 'to pay them, send a new run';
  return unpaid > 0 && `${unpaid} ${unpaid === 1 ? 'was' : 'were'} stopped, failed or came back; ${advice}.`;
}

function progressOf(view: Run, unpaid = failuresIn(view)): string {
  const { byStatus, count, currency, unclaimedCount } = view;
  const { paid, unknown } = byStatus;
  return sentences(
    `${paid?.count ?? 0} of ${items(count)} ${paid?.count === 1 || count === 1 ? 'is' : 'are'} paid${paid ? `, with ${paid.amount} ${currency}` : ''}.`,
    unpaid,
    unclaimedCount > 0 && `Not claimed by the payee yet: ${items(unclaimedCount)}.`,
    unknown && `For ${unknown.count} the money may have moved, and Outlay is finding out.`,
  );
}

const MESSAGES: Readonly<Record<RunStatus, (view: Run, run: StoredRun) => string>> = {
  deciding: () =>
    'No money has moved. Its items are being decided. If the request that sent it was cut off, send it again with the same idempotency key.',
  denied: (view, run) =>
    sentences(
      'No money moved, and nothing is reserved: the run was denied.',
      causeOfDenial(run),
      refusalsIn(view),
    ),
  held: (view, run) =>
    sentences(
      `No money has moved yet. It has ${sumIn(view)}.`,
      needsOf(run),
      `It waits until ${view.holdExpiresAt}.`,
      refusalsIn(view),
      FOLLOW,
    ),
  scheduled: (view) =>
    sentences(
      `No money has moved yet. It has ${sumIn(view)}, to be sent at ${view.payAt}.`,
      refusalsIn(view),
      FOLLOW,
    ),
  paying: (view) =>
    sentences(
      'It is being paid, unless a pause or a freeze makes it wait.',
      progressOf(view),
      refusalsIn(view),
      FOLLOW,
    ),
  completed: (view) =>
    sentences(
      'It is completed.',
      progressOf(view),
      view.byStatus.rejected &&
        `Struck out, or ended before sending: ${items(view.byStatus.rejected.count)}.`,
      refusalsIn(view),
    ),
  rejected: () => 'No money moved: a person rejected the run. Do not send it again unless they ask you to.',
  expired: () =>
    'No money moved: nobody approved the run in time. If it is still owed, send it again with a new name and a new idempotency key.',
  stopped: (view, { ending, clearedAt, isDue }) =>
    sentences(
      'It was stopped, and nothing more of it is sent.',
      ending?.message,
      clearedAt ? progressOf(view, stoppedIn(view, isDue)) : 'No money moved.',
    ),
};

/** True for the present status. */
export const runMessageOf = (view: Run, run: StoredRun): string => MESSAGES[view.status](view, run);
