import { Agent, eventually, officeTerms, sharedOutlay } from '#testing';
import { suppliedAgent, supplier, unique } from '../directory.fixture.js';
import { forModel, Front, item } from './front.fixture.js';

let outlay;
beforeAll(async () => {
  outlay = await sharedOutlay();
});

async function agentWith(terms = {}) {
  const agent = await outlay.newAgent(terms);
  return { agent, front: await Front.of(outlay, agent), receiver: agent.receiver };
}
const idOf = ({ body }) => body.batch_header.payout_batch_id;
const paymentOf = (id) => outlay.admin.must('GET', `/v1/payments/${id}`);
const paidTo = async (receiver) => (await outlay.transfersTo(receiver)).map(({ amount }) => amount).sort();

describe('one payout', () => {
  it('is an ordinary payment, which is read as PayPal would show it and can be traced', async () => {
    const { front, receiver } = await agentWith();
    const made = await front.pay([item(receiver.toUpperCase(), 6.4, { sender_item_id: 'item_1' })], 'march');
    expect(made).toMatchObject({ status: 201, body: { batch_header: { batch_status: 'PENDING' } } });
    const { items, batch_header } = await front.batchWhen(made, 'SUCCESS');
    const [transfer] = await outlay.transfersTo(receiver);
    expect(batch_header.sender_batch_header).toEqual({ sender_batch_id: 'march' });
    expect(items).toMatchObject([
      {
        transaction_status: 'SUCCESS',
        transaction_id: transfer.id,
        payout_item: {
          receiver: receiver.toUpperCase(),
          sender_item_id: 'item_1',
          amount: { value: '6.40' },
        },
      },
    ]);
    expect(await front.get(`/v1/payments/payouts-item/${items[0].payout_item_id}`)).toEqual(items[0]);
    expect(await paymentOf(idOf(made))).toMatchObject({
      payee: 'bookshop',
      audience: 'office',
      status: 'paid',
    });
    await eventually(async () => expect((await outlay.run('trace', idOf(made))).stdout).toContain('march'));
  });

  it.each([
    ['an account that is not listed', () => 'mallory@example.com'],
    ["a payee's id", () => 'bookshop'],
    ['a payee that is paid by order', () => 'till@example.com'],
  ])('is denied on the record for %s', async (_name, receiverOf) => {
    const payees = [
      { id: 'bookshop', name: 'Shop', rail: 'payout', account: 'shop@example.com' },
      { id: 'till', name: 'Till', rail: 'order', account: 'till@example.com' },
    ];
    const { front } = await agentWith({ payees });
    const refused = await front.pay([item(receiverOf(), '5.00')]);
    expect(refused.status).toBe(422);
    expect(forModel(refused)).toMatch(/^Not paid.*Do not retry.*tell a person.*no payee with the account/);
    expect(await paymentOf(refused.body.debug_id)).toMatchObject({
      verdict: 'DENY',
      rule: 'payee',
      metadata: { receiver: receiverOf() },
    });
  });

  it('is judged under the audience and the intent of the client id', async () => {
    const { agent, receiver } = await agentWith({ audiences: ['a/b: c'] });
    const ruleUnder = async (purpose) =>
      (await (await Front.of(outlay, agent, purpose)).pay([item(receiver, '1.00')])).body.outlay.rule;
    expect([await ruleUnder('office/purchase'), await ruleUnder('a%2Fb: c/gift')]).toEqual([
      'audience',
      'intent',
    ]);
  });

  it.each([
    ['approve', 'SUCCESS', 'SUCCESS', ['30.00']],
    ['reject', 'DENIED', 'FAILED', []],
  ])('is PENDING while it is held, and shows the end when people %s it', async (act, batch, status, paid) => {
    const { front, receiver } = await agentWith({ approvalAbove: '10.00' });
    const held = await front.pay([item(receiver, '30.00')]);
    expect((await front.batchWhen(held, 'PENDING')).items).toMatchObject([
      { transaction_status: 'PENDING', outlay: { status: 'held' } },
    ]);
    await outlay.admin.must('POST', `/v1/payments/${idOf(held)}/${act}`);
    expect((await front.batchWhen(held, batch)).items[0].transaction_status).toBe(status);
    expect(await paidTo(receiver)).toEqual(paid);
  });

  it('passes a note on only under allowMemos, and keeps the rest as reasoning', async () => {
    const textsOf = async (terms, note, count = 1) => {
      const { front, receiver } = await agentWith(terms);
      const items = ['1.00', '2.00'].slice(0, count).map((value) => item(receiver, value, { note }));
      const [{ payout_item_id: id }] = (await front.batchWhen(await front.pay(items), 'SUCCESS')).items;
      return [
        (await paymentOf(id)).memo,
        (await outlay.admin.must('GET', `/v1/payments/${id}/text`)).reasoning,
      ];
    };
    const [long, allowed] = [`Two\nlines ${'😀'.repeat(100)}`, { allowMemos: true }];
    expect(
      await Promise.all([
        textsOf({}, 'Thanks'),
        textsOf({}, 'Thanks', 2),
        textsOf(allowed, 'Thanks'),
        textsOf(allowed, 'Thanks', 2),
        textsOf(allowed, long),
        textsOf(allowed, 'a\u202eb'),
      ]),
    ).toEqual([
      [undefined, 'Thanks'],
      [undefined, 'Thanks'],
      ['Thanks', null],
      ['Thanks', null],
      [`Two lines ${'😀'.repeat(63)}...`, long],
      [undefined, 'a\u202eb'],
    ]);
  });
});

describe('a receiver', () => {
  const payeeFor = async (front, receiver) => {
    const { body } = await front.pay([item(receiver, '1.00')]);
    const { payee, reason } = await paymentOf(body.debug_id ?? idOf({ body }));
    return reason ?? payee;
  };

  it('is found in the directory only by the account that is approved', async () => {
    const agent = await suppliedAgent(outlay);
    const [{ id, account, groups }] = agent.mandate.payees;
    const front = await Front.of(outlay, agent);
    const [asked, waiting, outside] = [
      `new-${account}`,
      supplier(unique('p'), groups),
      supplier(unique('p'), ['x']),
    ];
    expect(await payeeFor(front, account)).toBe(id);
    for (const payee of [supplier(id, groups, { account: asked }), waiting, outside])
      await outlay.admin.must('POST', '/v1/payees', payee);
    const approver = await outlay.keyFor('approver');
    await approver.must('POST', `/v1/payees/${outside.id}/approve`);
    expect(
      await Promise.all([asked, waiting.account, outside.account].map((each) => payeeFor(front, each))),
    ).toEqual(['not_listed', 'pending', 'not_listed']);
    await approver.must('POST', `/v1/payees/${id}/approve`);
    expect([await payeeFor(front, account), await payeeFor(front, asked)]).toEqual(['not_listed', id]);
  });

  it("is found for a task by the terms in force, among the task's own payees", async () => {
    const name = unique('named');
    const payeesAt = (account) => ['one', 'two'].map((id) => ({ id, name: id, rail: 'payout', account }));
    const [before, after] = [`${name}@old.example`, `${name}@new.example`];
    const mandate = await outlay.admin.must(
      'POST',
      '/v1/mandates',
      officeTerms(name, { name, payees: payeesAt(before) }),
    );
    const task = await new Agent(await outlay.keyFor('agent', name), mandate).openTask({ payees: ['two'] });
    const amended = officeTerms(name, { name, payees: payeesAt(after), supersedes: mandate.id });
    await outlay.admin.must('POST', '/v1/mandates', amended);
    const front = await Front.of(outlay, task);
    expect([await payeeFor(front, before), await payeeFor(front, after)]).toEqual(['not_listed', 'two']);
  });
});

describe('a batch of several', () => {
  it('is a run, whose refused items fail alone, and is read in pages', async () => {
    const { front, receiver } = await agentWith({ approvalAbove: '5.00' });
    const items = [receiver, 'mallory@example.com', receiver].map((each, at) =>
      item(each, `${at + 2}.00`, { sender_item_id: at }),
    );
    const held = await front.pay(items, 'April');
    expect(held).toMatchObject({ status: 201, body: { batch_header: { batch_status: 'PENDING' } } });
    const { itemsHash } = await outlay.admin.must('GET', `/v1/runs/${idOf(held)}`);
    await outlay.admin.must('POST', `/v1/runs/${idOf(held)}/approve`, { itemsHash });
    await front.batchWhen(held, 'SUCCESS');
    const first = await front.get(`/v1/payments/payouts/${idOf(held)}?page_size=2&total_required=true`);
    const second = await front.get(
      first.links.find(({ rel }) => rel === 'next').href.slice(front.url.length),
    );
    expect(first).toMatchObject({ total_items: 3, total_pages: 2 });
    expect(second.links.map(({ rel }) => rel)).toEqual(['self']);
    expect(
      [...first.items, ...second.items].map((each) => [
        each.payout_item.sender_item_id,
        each.transaction_status,
      ]),
    ).toEqual([
      ['0', 'SUCCESS'],
      ['1', 'FAILED'],
      ['2', 'SUCCESS'],
    ]);
    expect(first.items[1].errors.message).toContain('mallory@example.com');
    expect(await paidTo(receiver)).toEqual(['2.00', '4.00']);
    await eventually(async () => expect((await outlay.run('trace', idOf(held))).stdout).toContain('April'));
  });

  it('is refused whole if it does not fit, or if no item is allowed', async () => {
    const { front, receiver } = await agentWith({ maxTotal: '50.00' });
    const tooMuch = await front.pay([item(receiver, '30.00'), item(receiver, '31.00')]);
    const strangers = await front.pay([item('a@example.com', '1.00'), item('b@example.com', '1.00')]);
    expect([tooMuch.status, strangers.status]).toEqual([422, 422]);
    expect(forModel(tooMuch)).toMatch(/^Not paid.*\(amount\)\. Do not retry or split it/);
    expect(forModel(strangers)).toMatch(/^Not paid.*\(payee\)/);
  });

  it('may be larger than other bodies, up to a stated limit', async () => {
    const { front, receiver } = await agentWith();
    const noted = Array.from({ length: 300 }, () => item(receiver, '1.00', { note: 'n'.repeat(4_000) }));
    expect((await front.pay(noted)).body.outlay).toMatchObject({ rule: 'amount', reason: 'total' });
    const tooMany = await front.pay(Array.from({ length: 15_001 }, () => ({})));
    expect(tooMany).toMatchObject({
      status: 400,
      body: { message: expect.stringContaining('at most 15000') },
    });
  });
});

describe('a repeat', () => {
  const linkOf = ({ status, body }) => [
    status,
    body.name,
    body.details[0].field,
    body.details[0].link[0].href,
  ];

  it.each([
    [1, 1],
    [1, 2],
    [2, 1],
    [2, 2],
    [2, 3],
  ])('of the sender_batch_id of %i items, with %i, gets the link to the first', async (count, again) => {
    const { front, receiver } = await agentWith();
    const itemsOf = (length) => Array.from({ length }, (_, at) => item(receiver, `${at + 1}.00`));
    const first = await front.pay(itemsOf(count), 'payroll');
    expect(linkOf(await front.pay(itemsOf(again), 'payroll'))).toEqual([
      400,
      'USER_BUSINESS_ERROR',
      'SENDER_BATCH_ID',
      `${front.url}/v1/payments/payouts/${idOf(first)}`,
    ]);
    await front.batchWhen(first, 'SUCCESS');
    expect(await paidTo(receiver)).toHaveLength(count);
  });

  it.each([1, 2])('of %i items that were refused is judged afresh, and then paid once', async (length) => {
    const { agent, front, receiver } = await agentWith();
    const send = () =>
      front.pay(
        Array.from({ length }, (_, at) => item(receiver, `${at + 1}.00`)),
        'payroll',
      );
    await outlay.admin.must('POST', `/v1/mandates/${agent.mandate.id}/pause`);
    expect([(await send()).status, (await send()).status]).toEqual([422, 422]);
    await outlay.admin.must('POST', `/v1/mandates/${agent.mandate.id}/resume`);
    const answers = await Promise.all([send(), send(), send(), send()]);
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 400, 400, 400]);
    await front.batchWhen(
      answers.find(({ status }) => status === 201),
      'SUCCESS',
    );
    expect(await paidTo(receiver)).toHaveLength(length);
  });

  it('of a sender_batch_id is paid once when one item and several come at the same time', async () => {
    const { front, receiver } = await agentWith();
    for (const id of ['1', '2', '3']) {
      const several = [item(receiver, `1.1${id}`), item(receiver, `1.2${id}`)];
      const answers = await Promise.all([
        front.pay(several, id),
        front.pay([item(receiver, `1.3${id}`)], id),
      ]);
      expect(answers.map(({ status }) => status).sort()).toEqual([201, 400]);
    }
  });

  it.each([1, 2])(
    'of the PayPal-Request-Id of %i items pays nothing under another batch id, or none',
    async (length) => {
      const { front, receiver } = await agentWith();
      const send = (id, count) =>
        front.pay(
          Array.from({ length: count }, (_, at) => item(receiver, `${at + 1}.00`)),
          id,
          { 'PayPal-Request-Id': 'r1' },
        );
      const first = await send('n1', length);
      for (const again of [await send('n2', 1), await send('n3', 2), await send(null, 1)])
        expect([again.status, forModel(again)]).toEqual([422, expect.stringContaining(idOf(first))]);
      await front.batchWhen(first, 'SUCCESS');
      expect(await paidTo(receiver)).toHaveLength(length);
    },
  );

  it('of a PayPal-Request-Id is paid once when all come at the same time', async () => {
    const { front, receiver } = await agentWith();
    const answers = await Promise.all(
      ['a', 'b', 'c', 'd'].map((id) =>
        front.pay([item(receiver, '1.00')], id, { 'PayPal-Request-Id': 'r1' }),
      ),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 422, 422, 422]);
  });

  it('of a PayPal-Request-Id gets the first batch, and one with no key meets the repeat window', async () => {
    const { front, receiver } = await agentWith({ repeatWindow: undefined });
    const send = (headers, value = '7.00') => front.pay([item(receiver, value)], null, headers);
    const first = await send({ 'PayPal-Request-Id': 'r1' });
    await front.batchWhen(first, 'SUCCESS');
    expect(idOf(await send({ 'PayPal-Request-Id': 'r1' }))).toBe(idOf(first));
    for (const refused of [await send({}), await send({ 'PayPal-Request-Id': 'r1' }, '8.00')]) {
      expect(refused.status).toBe(422);
      expect(forModel(refused)).toContain(idOf(first));
    }
    expect(await paidTo(receiver)).toEqual(['7.00']);
  });
});

it.each([
  ['items', []],
  ['items[0].amount.value', [item('a@example.com', '1,50')]],
  ['items[0].receiver', [item(undefined, '1.00')]],
  ['items[0].recipient_wallet', [item('a@example.com', '1.00', { recipient_wallet: 'VENMO' })]],
  ['items[1].amount.currency', [item('a', '1'), item('a', '1', { amount: { currency: 'USD', value: '1' } })]],
])('names %s when it cannot be used', async (field, items) => {
  const { front } = await agentWith();
  expect(await front.pay(items)).toMatchObject({
    status: 400,
    body: { name: 'VALIDATION_ERROR', details: [{ field }] },
  });
});
