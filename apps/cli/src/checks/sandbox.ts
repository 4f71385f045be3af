import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isSameAmount } from '#money';
import {
  captureRequest,
  mergePayouts,
  orderRequest,
  payoutRequest,
  refundRequest,
  type Movement,
  type PaymentTerms,
  type PayPalClient,
  type Reply,
} from '#paypal-client';
import { checkPayPalAccess } from './paypal-access.js';
import { failed, isHealthy, passed, skipped, type CheckResult } from './result.js';
import { checkEventList, checkSearch, REFERENCE_PREFIX } from './sandbox-records.js';

export interface SandboxOptions {
  readonly receiver: string;
  readonly amount: string;
  readonly currency: string;
  /** A capture that the account received, to refund. */
  readonly capture?: string;
  readonly waitForPayerSeconds: number;
  readonly waitForEventSeconds: number;
  readonly tell: (line: string) => void;
}

const PAYOUT_WAIT_SECONDS = 120;
const POLL_MS = 2_000;

class Unexpected extends Error {}

function valueOf<Value>(reply: Reply<Value>): Value {
  if (reply.kind !== 'ok') throw new Unexpected(reply.detail);
  return reply.value;
}

const told = (reply: Reply<unknown>): string => (reply.kind === 'ok' ? 'PayPal accepted it.' : reply.detail);

function verdict(check: string, holds: boolean, detail: string): CheckResult {
  return holds
    ? passed(check, detail)
    : failed(
        check,
        detail,
        'PayPal differs from what Outlay assumes. Do not use this rail with live credentials.',
      );
}

function judge(check: string, terms: PaymentTerms, movement: Movement | undefined): CheckResult {
  if (!movement) return verdict(check, false, 'PayPal shows nothing.');
  const { money, references, state, status } = movement;
  const isOurs =
    references.includes(terms.reference) &&
    money?.currency === terms.currency &&
    isSameAmount(money.amount, terms.amount);
  const detail = `${status}, for ${money?.amount} ${money?.currency}, under ${references[0] ?? 'no reference'}.`;
  if (isOurs && state !== 'paid')
    return failed(
      check,
      detail,
      'Check that the receiver is a confirmed sandbox account that takes this currency.',
    );
  return verdict(check, isOurs, detail);
}

async function poll<Value>(
  seconds: number,
  read: () => Promise<Reply<Value>>,
  isDone: (value: Value) => boolean,
): Promise<Value> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const value = valueOf(await read());
    if (isDone(value) || Date.now() > deadline) return value;
    await sleep(POLL_MS);
  }
}

type RailCheck = (
  paypal: PayPalClient,
  terms: PaymentTerms,
  options: SandboxOptions,
) => AsyncGenerator<CheckResult, void, void>;

const checkPayout: RailCheck = async function* (paypal, terms, { receiver, waitForEventSeconds }) {
  const request = payoutRequest(terms, receiver);
  const sentAt = Date.now();
  const { id } = valueOf(await paypal.sendPayout(request));
  const other = mergePayouts(request.requestId, [
    payoutRequest({ ...terms, reference: `${terms.reference}-other` }, receiver),
  ]);
  for (const [check, again] of [
    ['a repeated payout points to the first', request],
    ['another payout under its batch id points to the first', other],
  ] as const) {
    const repeat = await paypal.sendPayout(again);
    const repeatId =
      repeat.kind === 'ok' ? repeat.value.id : repeat.kind === 'refused' && repeat.existingBatchId;
    yield verdict(check, repeatId === id, told(repeat));
  }
  const { items } = await poll(
    PAYOUT_WAIT_SECONDS,
    () => paypal.readPayoutBatch(id),
    (batch) => (batch.items[0]?.status ?? 'PENDING') !== 'PENDING',
  );
  yield judge('the payout carries our reference and amount', terms, items[0]);
  yield await checkEventList(paypal, { reference: terms.reference, sentAt }, waitForEventSeconds);
};

const checkOrder: RailCheck = async function* (paypal, terms, { receiver, waitForPayerSeconds, tell }) {
  const request = orderRequest(terms, receiver, 'https://example.com/');
  const { id, approvalUrl } = valueOf(await paypal.sendOrder(request));
  yield verdict('an order has an approval link', approvalUrl !== undefined, `Order ${id}.`);
  const repeat = valueOf(await paypal.sendOrder(request));
  yield verdict('a repeated order is the first', repeat.id === id, `Order ${repeat.id}.`);
  const early = await paypal.sendOrder(captureRequest(`${terms.reference}-early`, id));
  yield verdict('an unapproved order cannot be captured', early.kind === 'refused', told(early));

  const check = 'the capture carries our reference and amount';
  if (waitForPayerSeconds === 0) return yield skipped(check, 'Pass --wait-for-payer to approve the order.');
  tell(`Approve the order as a sandbox buyer within ${waitForPayerSeconds} seconds: ${approvalUrl}`);
  const { status } = await poll(
    waitForPayerSeconds,
    () => paypal.readOrder(id),
    (order) => order.status === 'APPROVED',
  );
  if (status !== 'APPROVED')
    return yield failed(check, `The order is still ${status}.`, 'Open the link sooner, or wait longer.');
  const capture = async (): Promise<Movement | undefined> =>
    valueOf(await paypal.sendOrder(captureRequest(terms.reference, id))).captures[0];
  const [first, second] = [await capture(), await capture()];
  yield judge(check, terms, first);
  yield verdict(
    'a repeated capture is the first',
    second !== undefined && second.ids.captureId === first?.ids.captureId,
    `Capture ${second?.ids.captureId}.`,
  );
};

const checkRefund: RailCheck = async function* (paypal, terms, { capture }) {
  const check = 'the refund carries our reference and amount';
  if (capture === undefined) return yield skipped(check, 'Pass --capture to refund part of one.');
  const request = refundRequest(terms, capture);
  const first = valueOf(await paypal.sendRefund(request));
  yield judge(check, terms, first);
  const second = valueOf(await paypal.sendRefund(request));
  yield verdict(
    'a repeated refund is the first',
    second.ids.refundId === first.ids.refundId,
    `Refund ${second.ids.refundId}.`,
  );
};

/** Moves a little test money on each rail and reads the account's records, to see whether PayPal does what Outlay rests on. */
export async function checkSandbox(paypal: PayPalClient, options: SandboxOptions): Promise<CheckResult[]> {
  const results = await checkPayPalAccess(paypal, 'spending');
  if (!isHealthy(results)) return results;
  for (const [rail, check] of Object.entries({
    payout: checkPayout,
    order: checkOrder,
    refund: checkRefund,
  })) {
    const terms = {
      reference: `${REFERENCE_PREFIX}${randomBytes(8).toString('hex')}`,
      amount: options.amount,
      currency: options.currency,
    };
    try {
      for await (const result of check(paypal, terms, options)) results.push(result);
    } catch (error) {
      if (!(error instanceof Unexpected)) throw error;
      results.push(
        failed(rail, error.message, "Check the receiver, the currency and the account's balance."),
      );
    }
  }
  return [...results, ...(await checkSearch(paypal, options.receiver))];
}
