import type { EventData, StoredEventType } from './catalog.js';
import { ACCESS_EVENTS } from './v1/access.js';
import { TaskTerms, Terms } from './v1/terms.js';

type Judged = Pick<
  EventData<'outlay.check.recorded.v2'>,
  'proposal' | 'standings' | 'budgets' | 'listing' | 'ap2'
>;

const hasOldLimits = ({ limitUsage = [] }: Judged['standings'][number]): boolean =>
  limitUsage.every(({ per, period }) => per === undefined && period !== 'quarter' && period !== 'year');

const isOldJudgement = ({ proposal, standings, budgets, listing, ap2 }: Judged): boolean =>
  proposal.metadata === undefined &&
  proposal.memo === undefined &&
  proposal.ap2Checkout === undefined &&
  ap2 === undefined &&
  budgets === undefined &&
  listing === undefined &&
  standings.every(hasOldLimits);

/** For each second version that only adds to its first: whether some data needs none of the additions. */
const FITS_FIRST_VERSION: { readonly [Type in StoredEventType]?: (data: EventData<Type>) => boolean } = {
  'outlay.mandate.registered.v2': ({ terms, previousId }) => !previousId && Terms.safeParse(terms).success,
  'outlay.task.opened.v2': ({ terms }) => TaskTerms.safeParse(terms).success,
  'outlay.payment.approved.v2': (data) => isOldJudgement(data) && !data.approvers && !data.review?.groups,
  'outlay.payment.held.v2': (data) => isOldJudgement(data) && !data.tiers,
  'outlay.payment.denied.v2': isOldJudgement,
  'outlay.check.recorded.v2': isOldJudgement,
  'outlay.period.closed.v2': ({ verdict, replaces }) => verdict !== 'accounted_for' && !replaces,
  'outlay.key.created.v2': ({ roles, groups }) => !roles && !groups,
  'outlay.receiver.registered.v2': (data) =>
    !data.agents && ACCESS_EVENTS['outlay.receiver.registered.v1'].safeParse(data).success,
};

/** The type to store an event under. Until something new is used, older readers go on working and a rollback is possible. */
export function oldestTypeFor({ type, data }: { type: StoredEventType; data: unknown }): string {
  return FITS_FIRST_VERSION[type]?.(data as never) ? type.replace(/2$/, '1') : type;
}
