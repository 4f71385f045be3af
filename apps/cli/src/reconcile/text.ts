import type { Finding, PeriodClose, ReconciliationReport, Statement, SyncResult } from '#contracts';
import { table } from '../terminal.js';

type Row = readonly string[];

const money = ({ amount, currency }: { amount: string; currency: string }): string => `${amount} ${currency}`;
const during = ({ from, to }: { from: string; to: string }): string => `${from} up to ${to}`;

/** `total` is how many there are, when `rows` is only the first of them. */
function section(title: string, rows: readonly Row[], total = rows.length): string[] {
  if (rows.length === 0) return [];
  const heading = total > rows.length ? `${title} (the first ${rows.length} of ${total})` : title;
  return ['', heading, ...table(rows).map((line) => `  ${line}`)];
}

const findingRow = ({ id, at, kind, status, message, explanation }: Finding): Row => [
  id,
  at,
  kind,
  status,
  explanation ? `${message} ${explanation.by.name} says: ${explanation.note}` : message,
];

export function describeFindings(findings: readonly Finding[]): string[] {
  if (findings.length === 0)
    return ['No such findings. Only "outlay reconcile report" says whether a period is verified.'];
  return table([['ID', 'AT', 'KIND', 'STATUS', 'MESSAGE'], ...findings.map(findingRow)]);
}

export function describeReconciliation(report: ReconciliationReport): string[] {
  const { counts, outOfRegister, webhooks } = report;
  const unregistered = (outOfRegister ?? []).map((item) => [
    item.reference,
    item.at,
    money(item),
    item.counterparty ?? '',
    item.beforeGoLive ? 'before go-live' : '',
  ]);
  return [
    ...table([
      ['Verdict', report.verdict],
      ['', report.message],
      ['Basis', report.basis],
      ['Account', `${report.account} (${report.environment})`],
      ['Period', during(report)],
      ['Payments', `${counts.payments} approved, of which PayPal confirms ${counts.matched}`],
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
      'Refusals',
      report.refusals.map(({ rule, count }) => [rule, String(count)]),
    ),
    ...section(
      'Closed',
      report.closes.map((close) => [close.id, during(close), close.verdict, `by ${close.by.name}`]),
    ),
    ...section(
      'Adjustments since the close',
      report.adjustments.map((item) => [
        item.id,
        money(item),
        `was ${item.was ?? 'not listed'}`,
        `now ${item.now ?? 'not listed'}`,
      ]),
    ),
  ];
}

export function describeStatement(statement: Statement): string[] {
  const { id, status, rows, payments, others, coverage, whyNoCoverage, problems, problemCount } = statement;
  return [
    ...table([
      ['Statement', id],
      ['Status', status],
      ['Rows', String(rows)],
      ['Paid out', payments.map((total) => `${money(total)} in ${total.count}`).join(', ') || 'nothing'],
      [
        'Other rows',
        others
          .map(({ kind, count }) => `${count} ${kind === 'payment' ? 'incoming or failed' : kind}`)
          .join(', ') || 'none',
      ],
      ['Covers', coverage ? during(coverage) : `nothing. ${whyNoCoverage ?? ''}`],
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
      ['Webhooks resent', String(webhooksResent)],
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
  ]);
}
