import type { Backtest, InFlight, Limit, LimitUsage, Mandate, Registration, Stopped, Tier } from '#contracts';
import { table } from '../terminal.js';

const CHANGES_SHOWN = 50;

export function describeUse(limit: Limit & Partial<LimitUsage>, currency: string): string {
  const { period, rolling, per, maxAmount, maxCount, usedAmount, usedCount } = limit;
  const of = (used: string | number | undefined): string => (used === undefined ? '' : `${used} of `);
  const caps = [
    maxAmount && `${of(usedAmount)}${maxAmount} ${currency}`,
    maxCount && `${of(usedCount)}${maxCount} payments`,
  ];
  return `${period ?? rolling ?? 'in all'}${per ? `, for each ${per}` : ''}: ${caps.filter(Boolean).join(', ')}`;
}

export function describeTierTerm({ above, count, groups, within }: Tier): string {
  return `above ${above}${within ? ` to one payee within ${within}` : ''}: ${count}${groups ? ` from ${groups.join(' or ')}` : ''}`;
}

export function describeMandate(mandate: Mandate): string[] {
  const { budget, currency, limits = [], approvals = [] } = mandate;
  const optional = (label: string, value: string | readonly string[] | undefined): string[][] =>
    value?.length ? [[label, [value].flat().join(', ')]] : [];
  return table([
    ['Mandate', mandate.id],
    ...optional('Name', mandate.name),
    ['Status', mandate.status + (mandate.supersededBy ? ` by ${mandate.supersededBy}` : '')],
    ['Agent', mandate.agent + (mandate.task === null ? '' : `, task ${mandate.task}`)],
    [
      'Budget',
      mandate.supersededBy
        ? `${budget.spent} ${currency} spent and ${budget.reserved} reserved under this version`
        : `${budget.remaining} of ${budget.total} ${currency} remains; ${budget.spent} spent, ${budget.reserved} reserved`,
    ],
    [
      'Per payment',
      `${mandate.maxPerPayment} ${currency}${mandate.approvalAbove ? `; a person approves above ${mandate.approvalAbove}` : ''}`,
    ],
    ...[...mandate.limitUsage, ...limits.filter(({ per }) => per)].map((limit) => [
      'Limit',
      describeUse(limit, currency),
    ]),
    ...optional('Shared budgets', mandate.budgets),
    ...approvals.map((tier) => ['Approvals', describeTierTerm(tier)]),
    ...optional('Holds last', mandate.holdFor),
    ...mandate.payees.map(({ id, name, rail, account }) => [
      'Payee',
      `${id}: ${name}, by ${rail}${account ? ` to ${account}` : ''}`,
    ]),
    ...optional('Payee groups', mandate.payeeGroups),
    ...optional('From the directory', mandate.payeeIds),
    ...optional('Captures', mandate.captures),
    ['Audiences', mandate.audiences.join(', ')],
    ['Intents', mandate.intents.join(', ')],
    ['Valid', `${mandate.validFrom} to ${mandate.validUntil}`],
    ['Evidence', mandate.requireEvidence ? 'required' : 'optional'],
    ['AP2', mandate.requireAp2 ? `required, from ${mandate.requireAp2.issuers.join(', ')}` : 'not required'],
    ['Memos', mandate.allowMemos ? 'allowed' : 'not allowed'],
  ]);
}

export function describeChanges(changes: Registration['changes']): string[] {
  return changes.flatMap(({ field, from, to }) => [
    ...(from === undefined ? [] : [`- ${field}: ${JSON.stringify(from)}`]),
    ...(to === undefined ? [] : [`+ ${field}: ${JSON.stringify(to)}`]),
  ]);
}

export function describeStopped({ holds, holdCount, tasks, taskCount }: Stopped): string[] {
  const unlisted = holdCount - holds.length + taskCount - tasks.length;
  return [
    ...holds.map(
      ({ id, amount, currency, payee, cause }) =>
        `Ends the hold ${id}, ${amount} ${currency} to ${payee}: ${cause}`,
    ),
    ...tasks.map(({ id, task }) => `Stops the task ${id}, ${task}`),
    ...(unlisted > 0 ? [`And ${unlisted} more.`] : []),
  ];
}

export const describeEffects = ({
  changes,
  stopped,
  warnings,
}: Pick<Registration, 'changes' | 'stopped' | 'warnings'>): string[] => [
  ...describeChanges(changes),
  ...describeStopped(stopped),
  ...warnings.map((warning) => `Warning: ${warning}`),
];

export const describeInFlight = ({ inFlight }: InFlight): string[] =>
  inFlight.map(
    ({ id, amount, currency, status }) => `May still complete: ${id}, ${amount} ${currency}, ${status}`,
  );

export function describeBacktest({
  from,
  to,
  counts,
  recordedCounts,
  changed,
  changedCount,
  notJudged,
  notJudgedCount,
}: Backtest): string[] {
  const answer = ({ verdict, rule, reason }: Backtest['changed'][number]['old']): string =>
    rule ? `${verdict} ${rule}/${reason}` : verdict;
  const row = (label: string, { ALLOW, HOLD, DENY }: Backtest['counts']): string[] => [
    label,
    ...[ALLOW, HOLD, DENY].map(String),
  ];
  const rows = changed
    .slice(0, CHANGES_SHOWN)
    .map((each) => [
      each.id,
      `${each.amount} ${each.currency}`,
      each.payee ?? '',
      answer(each.old),
      answer(each.new),
    ]);
  return [
    `From ${from} to ${to}`,
    ...table([
      ['', 'ALLOW', 'HOLD', 'DENY'],
      row('As recorded', recordedCounts),
      row('Under the draft', counts),
    ]),
    `${changedCount} would change${changedCount > rows.length ? `; the first ${rows.length}:` : '.'}`,
    ...(rows.length > 0 ? table([['ID', 'AMOUNT', 'PAYEE', 'WAS', 'WOULD BE'], ...rows]) : []),
    ...(notJudgedCount > 0 ? [`${notJudgedCount} could not be judged by every rule:`] : []),
    ...new Set(notJudged.map(({ message }) => `  ${message}`)),
  ];
}
