import type {
  AccountedFor,
  Finding,
  PeriodClose,
  ReconciliationReport,
  RowType,
  Statement,
  SyncResult,
} from '#contracts';
import { paidOutIn } from '#words';
import { table } from '../terminal.js';

type Row = readonly string[];

const money = ({ amount, currency }: { amount: string; currency: string }): string => `${amount} ${currency}`;
export const during = ({ from, to }: { from: string; to: string }): string => `${from} up to ${to}`;

/** `total` is how many there are, when `rows` is only the first of them. */
function section(title: string, rows: readonly Row[], total = rows.length): string[] {
  if (rows.length === 0) return [];
  const heading = total > rows.length ? `${title} (the first ${rows.length} of ${total})` : title;
  return ['', heading, ...table(rows).map((line) => `  ${line}`)];
}

function describeAccounting({ how, category, by, confirmedBy, afterThePayment }: AccountedFor): string {
  const late = how === 'expected' && afterThePayment ? ', stated after the payment' : '';
  return `${how} by ${by.name}${confirmedBy ? ` and ${confirmedBy.name}` : ''} as ${category}${late}`;
}

function findingRow({ id, at, kind, status, counterparty = '', message, ...finding }: Finding): Row {
  const { beforeGoLive, accountedFor, proposedAcceptance, notes } = finding;
  const remarks = [
    beforeGoLive && 'It was before go-live.',
    accountedFor && `It is ${describeAccounting(accountedFor)}.`,
    proposedAcceptance && 'Its acceptance waits for a second person.',
    ...notes.map(({ by, note }) => `${by.name} says: ${note}`),
  ];
  return [id, at, kind, status, counterparty, [message, ...remarks].filter(Boolean).join(' ')];
}

function standingOf({ stands, replacedBy, verdictNow, adjustments }: PeriodClose): string {
  if (replacedBy) return `replaced by ${replacedBy}`;
  if (stands) return 'stands';
  return `NO LONGER STANDS: ${verdictNow} now, ${adjustments === null ? 'and its report was lost' : `adjustments: ${adjustments}`}`;
}

const closeRow = (close: PeriodClose): Row => [
  close.id,
  during(close),
  close.verdict,
  `by ${close.by.name}`,
  standingOf(close),
];

export function describeCloses(closes: readonly PeriodClose[]): string[] {
  if (closes.length === 0) return ['No period has been closed.'];
  return table(
    closes.flatMap((close) => [
      closeRow(close),
      // Two closes of one period have one gap, which follows the older.
      ...(close.gapBefore && !close.replaces
        ? [['', during(close.gapBefore), 'GAP', '', 'no close covers it']]
        : []),
    ]),
  );
}

export function describeFindings(findings: readonly Finding[]): string[] {
  if (findings.length === 0)
    return ['No such findings. Only "outlay reconcile report" says whether a period is verified.'];
  return table([['ID', 'AT', 'KIND', 'STATUS', 'COUNTERPARTY', 'MESSAGE'], ...findings.map(findingRow)]);
}

export function describeReconciliation(report: ReconciliationReport): string[] {
  const { counts, outOfRegister, webhooks } = report;
  const unregistered = (outOfRegister ?? []).map((item) => [
    item.reference,
    item.at,
    money(item),
    item.counterparty ?? '',
    item.beforeGoLive ? 'before go-live' : '',
    item.accountedFor ? describeAccounting(item.accountedFor) : '',
  ]);
  return [
    ...table([
      ['Verdict', report.verdict],
      ['', report.message],
      ['Basis', report.basis],
      ['Account', `${report.account} (${report.environment})`],
      ['Period', during(report)],
      ['Payments', `${counts.payments} approved, of which PayPal confirms ${counts.matched}`],
      [
        '',
        `${counts.failed} failed, ${counts.unsettled} not settled yet, ${counts.missing} missing at PayPal`,
      ],
      ['Webhooks', `${webhooks.result}, of ${webhooks.received} received; they show only our own app`],
    ]),
    ...section(
      'Gaps',
      report.gaps.map((gap) => [during(gap), gap.remedy]),
    ),
    ...section('Out of register', unregistered, counts.outOfRegister),
    ...section('Findings', report.findings.map(findingRow), counts.openFindings),
    ...section(
      'Paid',
      report.totals.map((total) => [money(total), `payments: ${total.count}`]),
    ),
    ...section(
      'Paid without a decision',
      (report.outOfRegisterTotals ?? []).map((total) => [money(total), `payments: ${total.count}`]),
    ),
    ...section(
      'Refusals',
      report.refusals.map(({ rule, count }) => [rule, String(count)]),
    ),
    ...section('Closed', report.closes.map(closeRow)),
    ...section(
      'Time that no close covers',
      report.closeGaps.map((gap) => [during(gap)]),
    ),
    ...section(
      'Adjustments since the close',
      report.adjustments.map((item) => [
        item.id,
        item.to ? '' : money(item),
        `was ${item.was ?? 'not listed'}`,
        `now ${item.now ?? 'not listed'}`,
      ]),
    ),
  ];
}

export function describeStatement(statement: Statement): string[] {
  const { id, status, rows, others, coverage, whyNoCoverage, problems, problemCount } = statement;
  return [
    ...table([
      ['Statement', id],
      ['Status', status],
      ['Rows', String(rows)],
      ['Paid out', paidOutIn(statement)],
      [
        'Other rows',
        others
          .map(({ kind, count }) => `${count} ${kind === 'payment' ? 'incoming or failed' : kind}`)
          .join(', ') || 'none',
      ],
      ['Covers', coverage ? during(coverage) : `nothing. ${whyNoCoverage ?? ''}`],
      ...statement.warnings.map((warning) => ['Warning', warning]),
    ]),
    ...section(
      'Problems',
      problems.map(({ file, line, message }) => [file ? `${file}, line ${line}` : `line ${line}`, message]),
      problemCount,
    ),
  ];
}

export function describeStatements(statements: readonly Statement[]): string[] {
  return table([
    ['ID', 'IMPORTED', 'BY', 'STATUS', 'ROWS', 'COVERS', 'NAME'],
    ...statements.map(({ id, importedAt, by, status, rows, coverage, name = '' }) => [
      id,
      importedAt,
      by.name,
      status,
      String(rows),
      coverage ? during(coverage) : 'nothing',
      name,
    ]),
  ]);
}

export function describeTypes(types: readonly RowType[]): string[] {
  if (types.length === 0) return ['No statement has a debit of an unknown type.'];
  return table([
    ['NAME', 'KIND', 'DEBITS', 'WITH A COUNTERPARTY', 'CLASSED'],
    ...types.map(({ name, kind, debits, withCounterparty, classed }) => [
      name,
      kind,
      String(debits),
      String(withCounterparty),
      classed ? `${classed.by.name}: ${classed.note}` : '',
    ]),
  ]);
}

export function describeSync({
  rows,
  coveredUntil,
  waiting,
  webhooksResent,
  problems,
}: SyncResult): string[] {
  return [
    ...table([
      ['Rows read', String(rows)],
      ['Covered until', coveredUntil ?? 'nothing is covered'],
      ['Not judged yet', String(waiting)],
      ['Webhooks recovered', String(webhooksResent)],
    ]),
    ...section(
      'Problems',
      problems.map((problem) => [problem]),
    ),
  ];
}

export function describeClose(close: PeriodClose): string[] {
  return table([
    ['Closed', close.id],
    ['Period', during(close)],
    ['Verdict', close.verdict],
    ['Report SHA-256', close.reportHash],
    ...(close.replaces ? [['Replaces', close.replaces]] : []),
  ]);
}
