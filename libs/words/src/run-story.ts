import type { TraceRun } from '#contracts';
import { counted, money, withMoney } from './figures.js';
import { STATUS_LABELS } from './labels.js';

/** Something that happened to a run. */
export interface RunStep {
  readonly at: string;
  readonly text: string;
  /** What the person wrote. */
  readonly note?: string | undefined;
}

type Sum = { count: number; total: string };

const DECIDED = { ALLOW: 'allowed', HOLD: 'held for a person', DENY: 'denied' };

const sumIn = ({ count, total }: Sum, { currency }: TraceRun): string =>
  `${counted(count, 'item')} of ${money(total, currency)} in all`;

function describeDecision(decision: NonNullable<TraceRun['decision']>, run: TraceRun): string {
  const { verdict, refusedCount, causes } = decision;
  const refused = refusedCount > 0 ? `, and ${counted(refusedCount, 'item')} refused` : '';
  const outcome = `The run ${run.isDryRun ? 'would be' : 'was'} ${DECIDED[verdict]}, with ${sumIn(decision, run)}${refused}.`;
  return [outcome, ...causes.map(withMoney)].join(' ');
}

function describeEnd(end: NonNullable<TraceRun['end']>, run: TraceRun): string {
  const { status, by, message, statuses = {} } = end;
  if (status === 'expired') return 'The run expired unapproved.';
  if (status !== 'completed')
    return by && by.role !== 'system'
      ? `${by.name} ${status} the run.`
      : `Outlay ${status} the run. ${message ?? ''}`.trimEnd();
  const rest = Object.entries(STATUS_LABELS).flatMap(([each, { text }]) =>
    each !== 'paid' && statuses[each] ? `${statuses[each]} ${text.toLowerCase()}` : [],
  );
  return `The run was completed, and had paid ${sumIn(end, run)}.${rest.length > 0 ? ` The rest: ${rest.join(', ')}.` : ''}`;
}

/** A run's own records, in order. */
export function stepsOfRun(run: TraceRun): RunStep[] {
  const { by, itemCount, payAt, retryOf, decision, approvals, end } = run;
  const sent = `${by.name} sent ${counted(itemCount, 'item')}${payAt ? ` to be paid at ${payAt}` : ''}${retryOf ? `, to retry ${retryOf}` : ''}${run.isDryRun ? ', as a dry run' : ''}.`;
  return [
    { at: run.createdAt, text: sent },
    ...(decision ? [{ at: decision.at, text: describeDecision(decision, run) }] : []),
    ...approvals.map((approval) => ({
      at: approval.at,
      text: `${approval.by.name} approved ${sumIn(approval, run)}${approval.isLast ? '' : ', and more approvals were needed'}.`,
      note: approval.note,
    })),
    ...(end ? [{ at: end.at, text: describeEnd(end, run), note: end.note }] : []),
  ];
}
