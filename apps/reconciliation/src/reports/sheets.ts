import { DateTime } from 'luxon';
import type { AccountedFor, CurrencyTotals, ReconciliationReport } from '#contracts';
import { count, money, type Row, type Sheet, type Value } from '#sheets';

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
  Amount: (item: { amount: string; currency: string }) => money(item.amount, item.currency),
  Currency: (item: { currency: string }) => item.currency,
};

export const peopleOf = ({ by, confirmedBy }: AccountedFor): string =>
  confirmedBy ? `${by.name}, ${confirmedBy.name}` : by.name;

export const categoryOf = ({ how, category, afterThePayment }: AccountedFor): string =>
  how === 'expected' && afterThePayment ? `${category} (stated after the payment)` : category;

type Accounted = { accountedFor?: AccountedFor | undefined };
const ACCOUNTED = {
  'Accounted for': (item: Accounted) => item.accountedFor?.how,
  'Accounted by': (item: Accounted) => item.accountedFor && peopleOf(item.accountedFor),
  Category: (item: Accounted) => item.accountedFor && categoryOf(item.accountedFor),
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
    ...closes.map(({ id, by, reportHash, stands }) => [
      'Closed',
      `${id} by ${by.name}, report SHA-256 ${reportHash}${stands === false ? '; it no longer stands' : ''}`,
    ]),
    ...(report.closeGaps ?? []).map(({ from, to }) => ['Left between closes', time(from), time(to)]),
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
    ...ACCOUNTED,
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
      Counterparty: (item) => item.counterparty,
      ...ACCOUNTED,
      Notes: (item) => item.notes?.map(({ by, note }) => `${by.name}: ${note}`).join('\n'),
    }),
  ];
}

type Subtotal = CurrencyTotals['byPayee'][number] & { by: string; currency: string };

/** `all` is what was paid by decision, which `agent` and `payee` divide. The rest left without one. */
function subtotalsOf({ totals, outOfRegisterTotals, outflows = [] }: ReconciliationReport): Subtotal[] {
  return [
    ...totals.flatMap(({ currency, byAgent, byPayee, ...all }) => [
      { currency, by: 'all', name: '', ...all },
      ...byAgent.map((total) => ({ currency, by: 'agent', ...total })),
      ...byPayee.map((total) => ({ currency, by: 'payee', ...total })),
    ]),
    ...(outOfRegisterTotals ?? []).map((total) => ({ by: 'without a decision', name: '', ...total })),
    ...outflows.map(({ kind, ...total }) => ({ by: 'other outflow', name: kind, ...total })),
  ];
}

function spendingSheets(report: ReconciliationReport, time: Clock): Sheet[] {
  const { payments, refusals } = report;
  return [
    sheet('Payments', payments, {
      Time: (item) => time(item.at),
      Payment: (item) => item.id,
      Status: (item) => item.status,
      Match: (item) => item.match,
      ...MONEY,
      Fee: (item) => money(item.fee?.amount, item.fee?.currency),
      'Fee currency': (item) => item.fee?.currency,
      Payee: (item) => item.payeeName,
      Rail: (item) => item.rail,
      Agent: (item) => item.agent,
      Task: (item) => item.task,
      Mandate: (item) => item.mandateId,
      Approver: (item) => item.approver,
      'PayPal id': (item) => item.paypalId,
      'Payee id': (item) => item.payeeId,
    }),
    sheet('Totals', subtotalsOf(report), {
      By: (item) => item.by,
      Name: (item) => item.name,
      Payments: (item) => count(item.count),
      ...MONEY,
      'Payee id': (item) => item.payeeId,
      Account: (item) => item.account,
    }),
    sheet('Refusals', refusals, { Rule: (item) => item.rule, Count: (item) => count(item.count) }),
  ];
}

/** The report as tables, the verdict first. One that release 1 closed lacks the fields that came later. */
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
      Amount: (item) => (item.to ? undefined : MONEY.Amount(item)),
      Currency: (item) => (item.to ? undefined : item.currency),
      Was: (item) => item.was ?? 'not listed',
      Now: (item) => item.now ?? 'not listed',
    }),
  ];
}
