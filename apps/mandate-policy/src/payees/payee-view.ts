import type { DirectoryPayee, PayeeMatch } from '#contracts';
import { changesOwnAccount, shownVersionOf, statusOf, type PayeeState } from '../directory/payee-state.js';
import { NO_MATCHES, paidElsewhere, type Matches } from './matches.js';

const REJECTIONS_SHOWN = 10;

const named = ({ id, name, mandateId }: PayeeMatch): string =>
  `${JSON.stringify(name)} (${id}${mandateId === undefined ? '' : ` in ${mandateId}`})`;

/** Why a person must look at the open request by itself. A changed account is how invoice fraud works. */
export function cautionsOf(state: PayeeState, matches: Matches): string[] {
  if (!state.isOpen) return [];
  const [paid] = paidElsewhere(matches);
  const rival = matches.otherAccounts.find(({ status }) => status === 'pending');
  const [sharer] = matches.sameAccount;
  const review = matches.rejectedBefore?.review;
  return [
    changesOwnAccount(state) && 'It changes the account.',
    paid && `It changes the account: ${named(paid)} is ${paid.status} with ${paid.account}.`,
    rival && `Another request, ${named(rival)}, gives this name the account ${rival.account}.`,
    sharer && `Another payee has this account: ${named(sharer)}, which is ${sharer.status}.`,
    state.suspension && 'It is suspended, and approving lifts that.',
    review &&
      `${review.by.name} rejected this before${review.note ? `, with the note ${JSON.stringify(review.note)}` : ''}.`,
  ].filter((caution) => typeof caution === 'string');
}

export function viewOf(state: PayeeState, matches: Matches = NO_MATCHES): DirectoryPayee {
  const { id, inForce, suspension, rejected = [] } = state;
  return {
    id,
    status: statusOf(state),
    ...shownVersionOf(state),
    inForce,
    changesAccount: changesOwnAccount(state) || paidElsewhere(matches).length > 0,
    ...matches,
    cautions: cautionsOf(state, matches),
    rejected: rejected.slice(0, REJECTIONS_SHOWN),
    suspension,
  };
}
