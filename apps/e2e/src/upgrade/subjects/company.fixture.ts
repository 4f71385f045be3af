import { createLocalJWKSet, jwtVerify } from 'jose';
import { Ap2Wallet, SeparateOutlay, until } from '#testing';
import { suppliedAgent, supplier, unique } from '../../directory.fixture.js';
import { activityFile, Books } from '../../reconciliation.fixture.js';
import { get, getAll, paidAndMatched, post, WITNESS, without, type Subject } from '../subject.fixture.js';

const MAY = { from: '2025-05-01', to: '2025-05-31' };

export const tiers: Subject = async ({ outlay }) => {
  const approvals = [
    { above: '5.00', count: 2 },
    { above: '20.00', count: 1, groups: ['treasury'] },
  ];
  const agent = await outlay.newAgent({ approvals, holdFor: 'P5D' });
  const [first, second] = [await outlay.keyFor('approver'), await outlay.keyFor('approver')];
  const treasurer = { name: 'treasurer', roles: ['approver', 'finance'], groups: ['treasury'] };
  const third = outlay.admin.withKey((await post(outlay, '/v1/keys', treasurer)).key);
  const { body: held } = await agent.pay('25.00', { metadata: { costCentre: 'Köln' } });
  const approve = (approver) => approver.post(`/v1/payments/${held.id}/approve`, { note: 'Agreed' });
  expect((await approve(first)).body).toMatchObject({ status: 'held', approvals: { given: 1 } });
  return {
    read: async () => [await get(outlay, `/v1/payments/${held.id}`), await third.must('GET', '/v1/me')],
    async finish() {
      expect([(await approve(first)).status, (await approve(second)).status]).toEqual([409, 200]);
      expect(await outlay.transfersTo(agent.receiver)).toEqual([]);
      await approve(third);
      await paidAndMatched(outlay, held);
      expect(await agent.budget()).toMatchObject({ spent: '25.00', reserved: '0.00' });
    },
  };
};

export const directory: Subject = async ({ outlay }) => {
  const agent = await suppliedAgent(outlay, {}, { maxAmount: '30.00' });
  const { name, payeeId, approver } = agent;
  await paidAndMatched(outlay, (await agent.pay('10.00', { invoice: 'D-1' })).body);
  const [asked, suspended, account] = [
    unique('asked'),
    unique('suspended'),
    `${unique('new')}@supplier.example`,
  ];
  await agent.api.must('POST', '/v1/payees', supplier(asked, [name]));
  await post(outlay, '/v1/payees', supplier(payeeId, [name], { account }));
  await post(outlay, '/v1/payees', supplier(suspended, [name]));
  await approver.must('POST', `/v1/payees/${suspended}/approve`);
  await post(outlay, `/v1/payees/${suspended}/suspend`, { reason: 'Under review' });
  const reasonFor = async (...proposal) => (await agent.pay(...proposal)).body.reason;
  return {
    read: () =>
      getAll(outlay, [
        ...[payeeId, asked, suspended].map((id) => `/v1/payees/${id}`),
        `/v1/budgets/${name}`,
        `/v1/mandates/${name}`,
      ]),
    async finish() {
      expect([
        await reasonFor('1.00', { invoice: 'd1' }),
        await reasonFor('1.00', { payee: asked }),
        await reasonFor('1.00', { payee: suspended }),
      ]).toEqual(['duplicate', 'pending', 'suspended']);
      for (const id of [payeeId, asked]) await approver.must('POST', `/v1/payees/${id}/approve`);
      await paidAndMatched(outlay, (await agent.pay('15.00', { invoice: 'D-2' })).body);
      expect(await outlay.transfersTo(account)).toHaveLength(1);
      expect(await reasonFor('4.26', { payee: asked })).toBe('budget');
    },
  };
};

export const ap2: Subject = async ({ outlay }) => {
  const wallet = new Ap2Wallet(outlay instanceof SeparateOutlay ? 'test' : 'local');
  await post(outlay, '/v1/issuers', { name: 'shopper', publicKey: wallet.publicKey });
  const agent = await outlay.newAgent({ requireAp2: { issuers: ['shopper'] } });
  const openFor = (times) =>
    wallet.open([{ type: 'payment.agent_recurrence', frequency: 'ON_DEMAND', max_occurrences: times }]);
  const [twice, revoked] = [openFor(2), openFor(3)];
  const pay = async (chain, repeats?) => (await agent.pay('6.40', { ap2: chain, repeats })).body;
  const used = wallet.close(twice);
  const paid = [
    await paidAndMatched(outlay, await pay(used)),
    await paidAndMatched(outlay, await pay(wallet.close(revoked))),
  ];
  await post(outlay, `/v1/ap2/mandates/${paid[1].openMandateId}/revoke`);
  const { receipt } = await get(outlay, `/v1/payments/${paid[0].id}/ap2-receipt`);
  return {
    read: () =>
      getAll(
        outlay,
        paid.map(({ openMandateId }) => `/v1/ap2/mandates/${openMandateId}`),
      ),
    async finish() {
      const { payload } = await jwtVerify(
        receipt,
        createLocalJWKSet(await get(outlay, '/.well-known/jwks.json')),
      );
      expect(payload).toMatchObject({ status: 'Success', payment_id: paid[0].id });
      expect([await pay(used), await pay(wallet.close(revoked))]).toMatchObject([
        { reason: 'ap2_replayed' },
        { reason: 'ap2_invalid' },
      ]);
      await paidAndMatched(outlay, await pay(wallet.close(twice), paid[1].id));
      expect(await pay(wallet.close(twice))).toMatchObject({ verdict: 'DENY', rule: 'mandate' });
    },
  };
};

/** Columns keep their places, and later releases may add more after them. */
async function journalOfMay(outlay) {
  const journal = await get(outlay, `/v1/reconciliation/journal?${new URLSearchParams(MAY)}`);
  return { ...journal, columns: { ...journal.columns } };
}

/** A month with an expected debit and an accepted one, closed under a witness's cosignature. */
export const accountedMonth: Subject = async ({ outlay }) => {
  const books = new Books(outlay);
  const hosting = (id, at) => ({ id, at, gross: '-20.00', to: 'billing@hosting.example' });
  await post(outlay, '/v1/expected-payments', {
    name: 'Hosting',
    counterparty: 'billing@hosting.example',
    currency: 'EUR',
    maxPerPayment: '50.00',
    limits: [{ maxCount: 2 }],
    validFrom: '2025-01-01',
    validUntil: '2025-12-31',
    reason: 'Contract 114',
  });
  const hotel = { id: 'HOTEL000000000001', at: '2025-05-12T10:00:00Z', gross: '-90.00' };
  const file = activityFile(hosting('HOSTING0000000001', '2025-05-02T10:00:00Z'), hotel);
  await books.upload(file, { ...MAY, complete: 'true' });
  const { id } = await until(async () => (await books.findingsOn(hotel.id))[0]);
  await post(outlay, '/v1/reconciliation/findings/accept', { ids: [id], category: 'travel', note: 'A fair' });
  await until(async () => (await books.report(MAY)).verdict === 'accounted_for');
  await until(async () => JSON.stringify(await get(outlay, '/v1/ledger/cosigned')).includes(WITNESS));
  const close = await post(outlay, '/v1/reconciliation/closes', { ...MAY, expectedVerdict: 'accounted_for' });
  expect(close.checkpoint).toContain(`— ${WITNESS} `);
  return {
    notInEvents: true,
    read: async () => [
      without(await books.report(MAY), 'generatedAt'),
      await get(outlay, '/v1/expected-payments'),
      await journalOfMay(outlay),
    ],
    async finish() {
      const { items } = await get(outlay, '/v1/reconciliation/closes');
      expect(items).toContainEqual(expect.objectContaining({ checkpoint: close.checkpoint, stands: true }));
      const later = [
        hosting('HOSTING0000000002', '2025-06-02T10:00:00Z'),
        hosting('HOSTING0000000003', '2025-06-03T10:00:00Z'),
      ];
      await books.upload(activityFile(...later));
      await books.awaitFinding(later[1].id, 'out_of_register');
      const expected = await get(outlay, '/v1/reconciliation/findings?status=expected');
      expect(expected.items.map(({ reference }) => reference).sort()).toEqual([
        'HOSTING0000000001',
        later[0].id,
      ]);
    },
  };
};
