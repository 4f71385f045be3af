import { setTimeout as sleep } from 'node:timers/promises';
import {
  isResultSetTooLarge,
  readSearchWindow,
  readWindowBalances,
  type Failure,
  type PayPalClient,
  type SearchRow,
  type SearchWindow,
} from '#paypal-client';
import { checkBalance, kindOfCode } from '#statements';
import { failed, passed, skipped, warned, type CheckResult } from './result.js';

export const REFERENCE_PREFIX = 'outlay-check-';

const SECOND_MS = 1_000;
const WINDOW_MS = 30 * 86_400_000;
const POLL_MS = 5_000;
const NO_COVERAGE = 'Search gives such a window no coverage. Import a statement for it.';

const wholeSecond = (ms: number): number => Math.floor(ms / SECOND_MS) * SECOND_MS;
const iso = (ms: number): string => new Date(ms).toISOString();

async function readLatest(paypal: PayPalClient): Promise<SearchWindow | Failure> {
  const to = wholeSecond(Date.now()) + SECOND_MS;
  for (let length = WINDOW_MS; ; length /= 2) {
    const window = await readSearchWindow(paypal, { from: wholeSecond(to - length), to });
    if (window.kind === 'read' || !isResultSetTooLarge(window) || length < 60 * SECOND_MS) return window;
  }
}

function describeWindow({ span, rows, oddRows }: SearchWindow): CheckResult {
  const check = 'a search window can be read';
  const detail = `${rows.length} rows from ${iso(span.from)} to ${iso(span.to)}`;
  if (oddRows.length === 0) return passed(check, `${detail}.`);
  return warned(
    check,
    `${detail}, and ${oddRows.length} more that lack an amount or cannot be read.`,
    NO_COVERAGE,
  );
}

async function checkBalances(paypal: PayPalClient, { span, rows }: SearchWindow): Promise<CheckResult> {
  const check = 'the rows add up to the balances';
  const balances = await readWindowBalances(paypal, span);
  if (balances.kind === 'unavailable')
    return warned(
      check,
      'PayPal gives no balance for an exact instant.',
      'Only the count of rows can show that one is missing.',
    );
  if (balances.kind !== 'read') return failed(check, balances.detail, 'Try again when PayPal answers.');
  const result = checkBalance(balances, rows);
  if (result.kind === 'differ') return failed(check, result.detail, NO_COVERAGE);
  const holds = rows.filter(({ code = '' }) => kindOfCode(code, true) === 'hold').length;
  const withheld = balances.withheld.filter(({ amount }) => /[1-9]/.test(amount));
  const amounts = withheld.map(({ amount, currency }) => `${amount} ${currency}`).join(', ') || 'nothing';
  const readings = result.readings.map((reading) => ` Here ${reading}.`).join('');
  return passed(check, `${holds} hold rows left the total unchanged, and ${amounts} is withheld.${readings}`);
}

/** A row that changed after it began shows which date search goes by, and from when the balance counted it. */
async function readingsOfLateRow(paypal: PayPalClient, { span, rows }: SearchWindow): Promise<string> {
  const late = rows.find(
    ({ initiatedAt, updatedAt = initiatedAt, status }) =>
      status === 'S' &&
      Date.parse(initiatedAt) >= span.from &&
      Date.parse(updatedAt) - Date.parse(initiatedAt) > 2 * SECOND_MS,
  );
  if (!late) return 'No row changed after it began, so the window does not show which date search goes by.';
  const from = Date.parse(late.initiatedAt);
  const start = await readSearchWindow(paypal, { from, to: from + SECOND_MS });
  if (start.kind !== 'read') return `Which date search goes by could not be read: ${start.detail}`;
  const isListed = start.rows.some(
    ({ transactionId, code }) => transactionId === late.transactionId && code === late.code,
  );
  const balances = await readWindowBalances(paypal, { from: span.from, to: from + SECOND_MS });
  const result = balances.kind === 'read' ? checkBalance(balances, rows) : undefined;
  const readings =
    result?.kind === 'agree' ? result.readings.map((reading) => ` In the balance, ${reading}.`) : [];
  return `Search goes by the date of a row's ${isListed ? 'initiation' : 'last update'}.${readings.join('')}`;
}

function readingsOfPayout(rows: readonly SearchRow[], receiver: string): string {
  const payout = rows.findLast(({ code }) => code === 'T0001');
  if (!payout) return 'No payout is listed yet: search can be three hours behind, so run this again later.';
  const isReleased = rows.some(
    ({ code, relatedId }) => code === 'T1105' && relatedId === payout.transactionId,
  );
  const own = rows.findLast(
    ({ code, customField }) => code === 'T0001' && customField?.startsWith(REFERENCE_PREFIX),
  );
  const shape = `A payout comes ${isReleased ? 'with' : 'without'} a hold and its release.`;
  if (!own) return `${shape} None carries this check's reference in custom_field.`;
  const payee =
    own.counterpartyEmail?.toLowerCase() === receiver.toLowerCase()
      ? 'the address paid'
      : (own.counterpartyEmail ?? 'no address');
  return `${shape} It carries our reference in custom_field, and shows the payee as ${payee}.`;
}

export async function checkSearch(paypal: PayPalClient, receiver: string): Promise<CheckResult[]> {
  const check = 'a search window can be read';
  const window = await readLatest(paypal);
  if (window.kind === 'refused' && window.status === 403)
    return [skipped(check, 'Switch Transaction Search on for this sandbox app.')];
  if (window.kind !== 'read') return [failed(check, window.detail, 'Try again when PayPal has the data.')];
  const readings = `${await readingsOfLateRow(paypal, window)} ${readingsOfPayout(window.rows, receiver)}`;
  return [
    describeWindow(window),
    await checkBalances(paypal, window),
    passed('which readings held', readings),
  ];
}

async function isListed(paypal: PayPalClient, reference: string, sentAt: number): Promise<boolean | Failure> {
  const period = { from: new Date(sentAt - 600 * SECOND_MS), to: new Date(Date.now() + 600 * SECOND_MS) };
  let cursor: string | undefined;
  do {
    const reply = await paypal.listWebhookEvents({ ...period, cursor });
    if (reply.kind !== 'ok') return reply;
    if (reply.value.items.some(({ resource }) => JSON.stringify(resource ?? '').includes(reference)))
      return true;
    cursor = reply.value.next ?? undefined;
  } while (cursor !== undefined);
  return false;
}

/** Missed webhooks are taken from this list. */
export async function checkEventList(
  paypal: PayPalClient,
  payout: { reference: string; sentAt: number },
  waitSeconds: number,
): Promise<CheckResult> {
  const check = "the event list shows the payout's event";
  for (
    const deadline = Date.now() + waitSeconds * SECOND_MS;
    ;
    await sleep(Math.min(POLL_MS, deadline - Date.now()))
  ) {
    const found = await isListed(paypal, payout.reference, payout.sentAt);
    const seconds = Math.ceil((Date.now() - payout.sentAt) / SECOND_MS);
    if (found === true) return passed(check, `It was listed within ${seconds} s.`);
    if (found !== false)
      return failed(check, found.detail, 'Without the list, only search finds what a missed webhook told.');
    if (Date.now() >= deadline)
      return warned(
        check,
        `It is not listed after ${seconds} s.`,
        'Add a webhook for payout items to this app, or raise --wait-for-event.',
      );
  }
}
