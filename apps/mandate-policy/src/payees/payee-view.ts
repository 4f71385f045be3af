import type { DirectoryPayee, PayeeMatch } from '#contracts';
import { NO_MATCHES, paidElsewhere, type Matches } from './matches.js';
import {
  changesOwnAccount,
  isSameAccount,
  shownVersionOf,
  statusOf,
  stopsLeft,
  stopsOf,
  type PayeeState,
} from '../directory/payee-state.js';

const REJECTIONS_SHOWN = 10;

const named = ({ id, name, mandateId }: PayeeMatch): string =>
  `${JSON.stringify(name)} (${id}${mandateId === undefined ? '' : ` in ${mandateId}`})`;

function suspensionCaution(state: PayeeState): string | undefined {
  const lifted = stopsOf(state).find((each) => isSameAccount(each, state.latest));
  if (lifted) {
    const reason = lifted.reason ? `, with the reason ${JSON.stringify(lifted.reason)}` : '';
    return `${lifted.by.name} suspended ${lifted.account}${reason}, and approving lifts that.`;
  }
  if (!state.suspension) return undefined;
  const left = (stopsLeft(state) ?? []).map(({ account }) => ` ${account} stays stopped.`);
  return `It is suspended, and approving lifts that for ${state.latest.account} only.${left.join('')}`;
}

/** Why a person must look at the open request by itself. A changed account is how invoice fraud works. */
export function cautionsOf(state: PayeeState, matches: Matches): string[] {
  if (!state.isOpen) return [];
  const [paid] = paidElsewhere(matches);
  const rival = matches.otherAccounts.find(({ status }) => status === 'pending');
  const [sharer] = matches.sameAccount;
  const review = matches.rejectedBefore?.review;
  const dropped = state.inForce?.groups.filter((group) => !state.latest.groups.includes(group)) ?? [];
  const [revoked] = matches.revokedAskers;
  return [
    changesOwnAccount(state) && 'It changes the account.',
    paid && `It changes the account: ${named(paid)} is ${paid.status} with ${paid.account}.`,
    rival && `Another request, ${named(rival)}, gives this name the account ${rival.account}.`,
    sharer && `Another payee has this account: ${named(sharer)}, which is ${sharer.status}.`,
    suspensionCaution(state),
    dropped.length > 0 &&
      `It takes the payee out of ${dropped.join(', ')}, so mandates that pay it by that lose it.`,
    revoked && `The key that ${revoked.name} asked with (${revoked.id}) has been revoked.`,
    review &&
      `${review.by.name} rejected this before${review.note ? `, with the note ${JSON.stringify(review.note)}` : ''}.`,
  ].filter((caution) => typeof caution === 'string');
}

export function viewOf(state: PayeeState, matches: Matches = NO_MATCHES): DirectoryPayee {
  const { id, inForce, suspension, rejected = [], stopped = [] } = state;
  const { revokedAskers, ...found } = matches;
  return {
    id,
    status: statusOf(state),
    ...shownVersionOf(state),
    inForce,
    changesAccount: changesOwnAccount(state) || paidElsewhere(matches).length > 0,
    ...found,
    cautions: cautionsOf(state, matches),
    rejected: rejected.slice(0, REJECTIONS_SHOWN),
    suspension,
    stoppedAccounts: [...stopped],
  };
}
