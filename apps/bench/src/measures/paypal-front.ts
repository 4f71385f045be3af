import { elapsedMs, interleave, showRatio, showSamples } from '../figures.js';
import { drive, invoiceNumber, NUMBER, type Target } from '../load.js';
import { deploy, outboxDrained, type Measure } from '../rig.js';
import { DOWNSTREAM, publishedRate } from './decisions.js';
import { supplied } from './directory.js';

const PAYEES = 1_000;
const BATCH_SIZES = [20, 5_000];
const NOTE = 'Thank you for the paper, which came on time.';
const PURPOSE = { mandateId: 'suppliers', audience: 'office', intent: 'purchase', currency: 'EUR' };

const payeeOf = (nth: number): string => `payee-${nth % PAYEES}`;

const batchOf = (id: string, amounts: readonly string[], first = 0, note?: string): object => ({
  sender_batch_header: { sender_batch_id: id },
  items: amounts.map((value, nth) => ({
    receiver: `${payeeOf(first + nth)}@example.com`,
    amount: { currency: 'EUR', value },
    note,
  })),
});

/** The same payouts to payees of the directory, in PayPal's shape and in Outlay's. */
export const paypalFront: Measure = async (rig, atEnd) => {
  const outlay = await deploy(rig, atEnd, DOWNSTREAM);
  // A PayPal payout has no invoice, so only its amount would tell it from a retry.
  const { url, key } = await supplied(outlay, PAYEES, { repeatWindow: 'PT0S' });
  const front = `${outlay.access.url}/paypal`;
  const answer = await fetch(`${front}/v1/oauth2/token`, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(`suppliers/office/purchase:${key}`)}` },
    body: 'grant_type=client_credentials',
  });
  const { access_token: token } = (await answer.json()) as { access_token: string };
  const bodiesOf = (bodyOf: (nth: number) => object): string[] =>
    Array.from({ length: PAYEES }, (_unused, nth) => JSON.stringify(bodyOf(nth)));
  const own: Target = {
    url,
    key,
    bodies: bodiesOf((nth) => ({ ...PURPOSE, amount: '1.00', payee: payeeOf(nth), reasoning: NOTE })),
  };
  const paypal: Target = {
    url: `${front}/v1/payments/payouts`,
    key: token,
    bodies: bodiesOf((nth) => batchOf(NUMBER, ['1.00'], nth, NOTE)),
    allowed: '"status":"approved"',
  };

  async function compare(what: string, time: (target: Target) => Promise<number>): Promise<void> {
    const times = await interleave(rig.rounds, { API: () => time(own), front: () => time(paypal) });
    showSamples({ [`${what}, API`]: times.API, [`${what}, front`]: times.front }, 'ms');
    showRatio(`${what}, the front against the API`, times.front, times.API, { atMost: 1.3 });
  }

  await compare(
    'one payout',
    async (target) => (await drive(target, { connections: 1, seconds: 3 })).medianMs,
  );
  await compare(
    '1,000 payouts on 64 connections',
    async (target) => 1e6 / (await publishedRate(outlay, target)),
  );
  let batches = 0;
  for (const size of BATCH_SIZES.map((each) => Math.max(2, Math.ceil(each * rig.scale))))
    await compare(`a batch of ${size}`, async (target) => {
      // Another amount each time, or it would be held as a likely duplicate.
      const [name, amounts] = [invoiceNumber(0) + ++batches, Array<string>(size).fill(`${batches + 1}.00`)];
      const run = {
        ...PURPOSE,
        name,
        items: amounts.map((amount, nth) => ({ payee: payeeOf(nth), amount })),
      };
      const [path, body] =
        target === own ? ['/v1/runs', run] : ['/paypal/v1/payments/payouts', batchOf(name, amounts)];
      const ms = await elapsedMs(async () => {
        const response = await fetch(outlay.access.url + path, {
          method: 'POST',
          headers: { authorization: `Bearer ${target.key}`, 'idempotency-key': name },
          body: JSON.stringify(body),
        });
        const text = await response.text();
        if (!text.includes('"status":"paying"')) throw new Error(`The batch was not allowed: ${text}`);
      });
      await outboxDrained(outlay);
      return ms;
    });
};
