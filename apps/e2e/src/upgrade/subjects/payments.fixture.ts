import { NEVER_PAID, PAID_ONCE, Purchase, RAILS } from '../../paypal.fixture.js';
import { get, getAll, paidAndMatched, post, reaches, without, type Subject } from '../subject.fixture.js';
import { REVOKED_AGENT } from './stopped-accounts.fixture.js';

const paymentsOf = (outlay, payments) =>
  getAll(
    outlay,
    payments.map(({ id }) => `/v1/payments/${id}`),
  );

/** A fault strikes the next call, so these are made one at a time. */
async function struckBy(fault, outlay, rail, status) {
  await outlay.simulator.must('POST', '/_sim/faults', { fault, times: 1 });
  const purchase = await (await Purchase.make(outlay, rail)).approveAsPayer();
  await reaches(outlay, purchase, status);
  return purchase;
}

async function expectPaidOnce(outlay, purchase) {
  await paidAndMatched(outlay, purchase);
  expect(await purchase.books()).toEqual(PAID_ONCE);
}

export const rails: Subject = async ({ outlay }) => {
  const paid = await Promise.all(
    RAILS.map(async (rail) => (await Purchase.make(outlay, rail)).approveAsPayer()),
  );
  await Promise.all(paid.map((purchase) => expectPaidOnce(outlay, purchase)));
  const failed = await struckBy('decline', outlay, 'payout', 'failed');
  return {
    read: () => paymentsOf(outlay, [...paid, failed]),
    async finish() {
      for (const purchase of paid) expect(await purchase.books()).toEqual(PAID_ONCE);
      expect(await failed.books()).toEqual(NEVER_PAID);
    },
  };
};

export const pending: Subject = async ({ outlay }) => {
  const waiting = [];
  for (const rail of RAILS) waiting.push(await struckBy('pending', outlay, rail, 'pending'));
  const unclaimed = await struckBy('unclaimed', outlay, 'payout', 'pending');
  const unwanted = await struckBy('unclaimed', outlay, 'payout', 'pending');
  const order = await Purchase.make(outlay, 'order');
  await reaches(outlay, order, 'awaiting_payer');
  return {
    read: () => paymentsOf(outlay, [...waiting, unclaimed, unwanted, order]),
    async finish() {
      await Promise.all([
        ...waiting.map((each) => each.settle()),
        unclaimed.settle('RETURNED'),
        order.approveAsPayer(),
      ]);
      for (const purchase of [...waiting, order]) await expectPaidOnce(outlay, purchase);
      await reaches(outlay, unclaimed, 'returned');
      expect(await unclaimed.books()).toMatchObject({ reserved: '0.00', spent: '0.00' });
    },
    async useNewFeatures() {
      await post(outlay, `/v1/payments/${unwanted.id}/cancel`, {});
      await reaches(outlay, unwanted, 'returned');
      expect(await unwanted.books()).toMatchObject({ reserved: '0.00', spent: '0.00' });
    },
  };
};

export const escalated: Subject = async ({ outlay }) => {
  const purchase = await struckBy('wrong_amount', outlay, 'payout', 'unknown');
  return {
    read: () => paymentsOf(outlay, [purchase]),
    async finish() {
      const [{ id: reference }] = await outlay.transfersTo(purchase.receiver);
      await post(outlay, `/v1/payments/${purchase.id}/resolve`, {
        outcome: 'paid',
        reference,
        reason: 'Seen at PayPal',
      });
      await reaches(outlay, purchase, 'paid');
      expect(await purchase.books()).toMatchObject({ transfers: 1, reserved: '0.00' });
    },
  };
};

export const holds: Subject = async ({ outlay }) => {
  const agent = await outlay.newAgent({ approvalAbove: '5.00' });
  const held = [];
  for (const amount of ['10.00', '11.00', '12.00', '13.00']) held.push((await agent.pay(amount)).body);
  const review = async (approved, rejected) => {
    await post(outlay, `/v1/payments/${approved.id}/approve`, { note: 'Agreed' });
    await post(outlay, `/v1/payments/${rejected.id}/reject`, { note: 'Zu teuer für uns' });
    await paidAndMatched(outlay, approved);
  };
  await review(held[0], held[1]);
  const { body: waiting } = await (await outlay.newAgent({ approvalAbove: '5.00' })).pay('14.00');
  return {
    read: () => paymentsOf(outlay, [...held, waiting]),
    async finish() {
      await review(held[2], held[3]);
      expect(await agent.budget()).toMatchObject({ spent: '22.00', reserved: '0.00' });
    },
    async useNewFeatures() {
      const queue = (await get(outlay, '/v1/approvals?limit=500')).items.map(({ id }) => id);
      expect([...held, waiting].filter(({ id }) => queue.includes(id))).toEqual([waiting]);
    },
  };
};

export const idempotencyKeys: Subject = async ({ outlay }) => {
  const agent = await outlay.newAgent();
  const proposals = [
    ['6.40', { reasoning: 'Paper' }, { key: 'allowed' }],
    ['89.90', { payee: 'stranger' }, { key: 'denied' }],
  ];
  await paidAndMatched(outlay, (await agent.pay(...proposals[0])).body);
  await agent.pay(...proposals[1]);
  await agent.api.must('POST', '/v1/checks', agent.proposal('1.00'));
  expect((await agent.pay('6,40')).status).toBe(400);
  return {
    read: () =>
      Promise.all(
        proposals.map(async (proposal) => {
          const { status, headers, body } = await agent.pay(...proposal);
          return { status, replayed: headers['idempotent-replayed'], body };
        }),
      ),
    async finish() {
      expect((await agent.pay('6.41', {}, { key: 'allowed' })).status).toBe(422);
      expect(await outlay.transfersTo(agent.receiver)).toHaveLength(1);
    },
  };
};

export const text: Subject = async ({ outlay }) => {
  const agent = await outlay.newAgent({ requireEvidence: true });
  const words = {
    reasoning: 'Für das Büro 📚',
    evidence: [{ source: 'inbox/1.eml', text: 'The Corner Bookshop: 6,40 €' }],
  };
  const [kept, erased] = await Promise.all(
    [1, 2].map(async () => paidAndMatched(outlay, (await agent.pay('6.40', words)).body)),
  );
  await post(outlay, `/v1/payments/${erased.id}/erase`, { reason: 'Asked for' });
  const storyOf = async ({ id, references }) => ({
    text: await get(outlay, `/v1/payments/${id}/text`),
    trace: without(await get(outlay, `/v1/trace/${references[0]}`), 'proof'),
  });
  return {
    notInEvents: true,
    read: () => Promise.all([kept, erased].map(storyOf)),
    async finish() {
      expect((await storyOf(kept)).trace).toMatchObject({ ...words, textVerified: true });
      expect((await storyOf(erased)).trace).toMatchObject({ erased: true, reasoning: null });
    },
  };
};

/** Everything so far, as the lists show it. The payments in flight come later, and are in another currency. */
export const lists: Subject = async ({ outlay }) => {
  const to = new Date().toISOString();
  const { next } = await get(outlay, `/v1/payments?limit=3&to=${to}`);
  const paths = [
    `payments?limit=500&to=${to}`,
    `payments?limit=3&to=${to}&cursor=${encodeURIComponent(next)}`,
    `mandates?limit=500&to=${to}`,
  ];
  return {
    async read() {
      const { spending, refusals } = await get(outlay, '/v1/summary');
      const pages = await getAll(
        outlay,
        paths.map((path) => `/v1/${path}`),
      );
      return {
        pages: pages.map(({ items }) => items.filter(({ agent }) => agent !== REVOKED_AGENT)),
        refusals,
        spending: spending.filter(({ currency }) => currency === 'EUR'),
      };
    },
  };
};
