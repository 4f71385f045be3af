import { KINDS_TO_ACCEPT, type Finding, type FindingKind } from '#contracts';

/** The findings of a period that are alike in these ways, and are not closed. */
export interface FindingGroup extends Pick<Finding, 'kind' | 'status'> {
  readonly isByWebhook: boolean;
  readonly count: number;
}

export type FindingCounts = Readonly<Record<keyof typeof COUNTED, number>>;

/** No money left in these but what a decision allowed, so to explain one excuses nothing. */
const WITHIN_A_DECISION: readonly FindingKind[] = ['reversed', 'disputed', 'stuck'];

const isAccounted = ({ status }: FindingGroup): boolean => status === 'accepted' || status === 'expected';
const isOutOfRegister = ({ kind }: FindingGroup): boolean => kind === 'out_of_register';

const COUNTED = {
  findings: () => true,
  outOfRegister: isOutOfRegister,
  unaccounted: (group) => isOutOfRegister(group) && !isAccounted(group),
  unaccountedWithdrawals: (group) => group.kind === 'withdrawal' && !isAccounted(group),
  accountedFor: isAccounted,
  explained: ({ kind, status }) =>
    status === 'explained' && !KINDS_TO_ACCEPT.includes(kind) && !WITHIN_A_DECISION.includes(kind),
  openFindings: ({ status }) => status === 'open',
  webhookOutOfRegister: (group) => group.isByWebhook && isOutOfRegister(group),
  webhookFindings: (group) =>
    group.isByWebhook && (group.status === 'open' || (isOutOfRegister(group) && !isAccounted(group))),
} satisfies Record<string, (group: FindingGroup) => boolean>;

export function countFindings(groups: readonly FindingGroup[]): FindingCounts {
  const counts = Object.entries(COUNTED).map(([name, isCounted]) => [
    name,
    groups.filter(isCounted).reduce((sum, { count }) => sum + count, 0),
  ]);
  return Object.fromEntries(counts) as FindingCounts;
}
