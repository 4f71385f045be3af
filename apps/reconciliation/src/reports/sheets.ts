import { DateTime } from 'luxon';
import type { ReconciliationReport } from '#contracts';

/** A string is always text, whatever it looks like. A time is on the wall clock of the report's zone. */
export type Value =
  string | undefined | { readonly number: string; readonly isMoney: boolean } | { readonly time: DateTime };

export type Row = readonly Value[];

export interface Sheet {
  readonly name: string;
  /** The first is the header. Each is made when it is read, and can be read once. */
  readonly rows: Iterable<Row>;
}

const BATCH_ROWS = 200;

export function* batchesOf({ rows }: Sheet): Generator<Row[]> {
  const batch: Row[] = [];
  for (const row of rows) if (batch.push(row) === BATCH_ROWS) yield batch.splice(0);
  if (batch.length > 0) yield batch;
}

const money = (amount: string | undefined): Value => amount && { number: amount, isMoney: true };
const count = (value: number): Value => ({ number: String(value), isMoney: false });

function sheet<Item>(
  name: string,
  items: readonly Item[],
  columns: Record<string, (item: Item) => Value>,
): Sheet {
  const cells = Object.values(columns);
  function* rows(): Generator<Row> {
    yield Object.keys(columns);
    for (const item of items) yield cells.map((cell) => cell(item));
  }
  return { name, rows: rows() };
}

type Clock = (instant: string) => Value;

const MONEY = {
  Amount: (item: { amount: string }) => money(item.amount),
  Currency: (item: { currency: string }) => item.currency,
};

function verdictSheets(report: ReconciliationReport, time: Clock): Sheet[] {
  const { verdict, outOfRegister, counts, coverage, gaps, closes } = report;
  const span = {
    From: (item: { from: string }) => time(item.from),
    Until: (item: { to: string }) => time(item.to),
  };
  const rows = [
    ['Verdict', verdict],
    ['Meaning', report.message],
    ['Basis', report.basis],
    ['Account', report.account],
    ['Environment', report.environment],
    ['From', time(report.from)],
    ['Until, not including', time(report.to)],
    ['Time zone', report.timeZone],
    ['Go-live', time(report.goLive)],
    ['Generated', time(report.generatedAt)],
    ['Payments without a decision', outOfRegister ? count(counts.outOfRegister) : 'not verified'],
    ['Open findings', count(counts.openFindings)],
    ['Webhooks, for our own app only', report.webhooks.result],
    ...closes.map(({ id, by, reportHash }) => [
      'Closed',
      `${id} by ${by.name}, report SHA-256 ${reportHash}`,
    ]),
  ];
  return [
    { name: 'Verdict', rows },
    sheet('Coverage', coverage, {
      ...span,
      Source: (item) => item.source,
      Statement: (item) => item.statementId,
      'Declared by': (item) => item.declaredBy,
    }),
    sheet('Gaps', gaps, { ...span, Remedy: (item) => item.remedy }),
  ];
}

function findingSheets({ outOfRegister, findings }: ReconciliationReport, time: Clock): Sheet[] {
  const unregistered = sheet('Out of register', outOfRegister ?? [], {
    Time: (item) => time(item.at),
    'PayPal id': (item) => item.reference,
    ...MONEY,
    Counterparty: (item) => item.counterparty ?? undefined,
    Sources: (item) => item.sources.join(', '),
    'Before go-live': (item) => (item.beforeGoLive ? 'yes' : 'no'),
    Explanation: (item) => item.explanation,
  });
  return [
    outOfRegister
      ? unregistered
      : { ...unregistered, rows: [['Not verified: this list is unknown, not empty']] },
    sheet('Findings', findings, {
      Time: (item) => time(item.at),
      Finding: (item) => item.id,
      Kind: (item) => item.kind,
      Status: (item) => item.status,
      ...MONEY,
      Payment: (item) => item.paymentId,
      'PayPal id': (item) => item.reference,
      Message: (item) => item.message,
      Explanation: (item) => item.explanation?.note,
      'Explained by': (item) => item.explanation?.by.name,
    }),
  ];
}

function spendingSheets({ payments, totals, refusals }: ReconciliationReport, time: Clock): Sheet[] {
  const subtotals = totals.flatMap(({ currency, byAgent, byPayee, ...all }) => [
    { currency, by: 'all', name: '', ...all },
    ...byAgent.map((total) => ({ currency, by: 'agent', ...total })),
    ...byPayee.map((total) => ({ currency, by: 'payee', ...total })),
  ]);
  return [
    sheet('Payments', payments, {
      Time: (item) => time(item.at),
      Payment: (item) => item.id,
      Status: (item) => item.status,
      Match: (item) => item.match,
      ...MONEY,
      Fee: (item) => money(item.fee?.amount),
      'Fee currency': (item) => item.fee?.currency,
      Payee: (item) => item.payeeName,
      Rail: (item) => item.rail,
      Agent: (item) => item.agent,
      Task: (item) => item.task,
      Mandate: (item) => item.mandateId,
      Approver: (item) => item.approver,
      'PayPal id': (item) => item.paypalId,
    }),
    sheet('Totals', subtotals, {
      By: (item) => item.by,
      Name: (item) => item.name,
      Payments: (item) => count(item.count),
      ...MONEY,
    }),
    sheet('Refusals', refusals, { Rule: (item) => item.rule, Count: (item) => count(item.count) }),
  ];
}

/** The report as tables, the verdict first. */
export function sheetsOf(report: ReconciliationReport): Sheet[] {
  const time: Clock = (instant) => ({
    time: DateTime.fromMillis(Date.parse(instant), { zone: report.timeZone }),
  });
  return [
    ...verdictSheets(report, time),
    ...findingSheets(report, time),
    ...spendingSheets(report, time),
    sheet('Other movements', report.movements, {
      Time: (item) => time(item.at),
      'PayPal id': (item) => item.reference,
      Kind: (item) => item.kind,
      ...MONEY,
      Description: (item) => item.description,
    }),
    sheet('Adjustments', report.adjustments, {
      Time: (item) => time(item.at),
      Close: (item) => item.closeId,
      Subject: (item) => item.subject,
      Id: (item) => item.id,
      ...MONEY,
      Was: (item) => item.was ?? 'not listed',
      Now: (item) => item.now ?? 'not listed',
    }),
  ];
}
