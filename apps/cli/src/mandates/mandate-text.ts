import type {
  Backtest,
  BudgetSnapshot,
  LimitUsage,
  Mandate,
  Registration,
  Stopped,
  TermsInForce,
} from '#contracts';
import { toCents } from '#money';
import { describeTerms, destinationOf } from '#spending/terms';
import { describeLimit, describeUsage, describeWaiting, grouped, money } from '#words';
import { table } from '../terminal.js';

const CHANGES_SHOWN = 50;

/** The terms as rows of a table, with what has been used of their limits. */
export function termRows(terms: TermsInForce, limitUsage: readonly LimitUsage[]): string[][] {
  const { currency, limits = [], payees } = terms;
  const worded = describeTerms(terms);
  const described: Record<string, string | string[] | undefined> = {
    ...worded,
    Approval: worded.Approval?.split('\n'),
    Limits: [
      ...limitUsage.map((usage) => describeUsage(usage, currency)),
      ...limits
        .filter(({ per }) => per && !limitUsage.some((usage) => usage.per === per))
        .map((limit) => describeLimit(limit, currency)),
    ],
    Payees: payees.map((payee) => `${payee.id}: ${payee.name}, by ${payee.rail}: ${destinationOf(payee)}`),
  };
  return Object.entries(described).flatMap(([label, lines = []]) =>
    [lines].flat().map((line, nth) => [nth === 0 ? label : '', line]),
  );
}

type Budget = BudgetSnapshot['budget'];

const feesOf = ({ fees = '0' }: Budget): string => (toCents(fees) > 0n ? `, ${grouped(fees)} in fees` : '');

export function describeBudget(budget: Budget, currency: string): string {
  const { total, remaining, spent, reserved } = budget;
  return `${grouped(remaining)} of ${money(total, currency)} remains; ${grouped(spent)} spent${feesOf(budget)}, ${grouped(reserved)} reserved`;
}

export function describeMandate(mandate: Mandate): string[] {
  const { id, status, supersededBy, task, budget, currency } = mandate;
  const used = `${money(budget.spent, currency)} spent${feesOf(budget)} and ${grouped(budget.reserved)} reserved under this version`;
  return table([
    ['Mandate', id],
    ['Status', supersededBy ? `${status} by ${supersededBy}` : status],
    ...(mandate.waiting?.count ? [['Waiting', describeWaiting(mandate.waiting)]] : []),
    ...(task === null ? [] : [['Task', task]]),
    ['Budget', supersededBy ? used : describeBudget(budget, currency)],
    ...termRows(mandate, mandate.limitUsage),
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
    `${verdict} ${[rule, reason].filter(Boolean).join('/')}`.trimEnd();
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
