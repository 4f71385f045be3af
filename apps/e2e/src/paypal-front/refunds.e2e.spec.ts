import { eventually, sharedOutlay, until } from '#testing';
import { appAt } from '../paypal.fixture.js';
import { euros, forModel, Front, newSale } from './front.fixture.js';

let outlay;
beforeAll(async () => {
  outlay = await sharedOutlay();
});

async function refunder(terms = {}) {
  const sale = await newSale(outlay);
  const payees = [{ id: 'customers', name: 'Customers', rail: 'refund', captures: [sale.id] }];
  const agent = await outlay.newAgent({ payees, repeatWindow: undefined, ...terms });
  const refunded = async () => (await outlay.transfersTo(sale.payer)).map(({ amount }) => amount);
  return { front: await Front.of(outlay, agent), id: sale.id, refunded };
}

it('refunds a part, and with no amount what is left', async () => {
  const { front, id, refunded } = await refunder({ allowMemos: true });
  const texts = { invoice_id: 'CN-17', custom_id: 'ticket-9', note_to_payer: 'Sorry' };
  const part = await front.refund(id, { capture_id: id, ...euros('6.4'), ...texts });
  expect(part).toMatchObject({ status: 201, body: { status: 'COMPLETED', ...euros('6.40'), ...texts } });
  expect(part.body.id).toMatch(/^[\w-]{15,32}$/);
  expect(await front.get(`/v2/payments/refunds/${part.body.id}`)).toEqual(part.body);
  expect(await front.get(`/v2/payments/captures/${id}`)).toMatchObject({
    status: 'PARTIALLY_REFUNDED',
    ...euros('30.00'),
  });
  expect((await front.refund(id)).body).toMatchObject({ status: 'COMPLETED', ...euros('23.60') });
  expect(await refunded()).toEqual(['6.40', '23.60']);
  await eventually(async () => expect((await outlay.run('trace', part.body.id)).stdout).toContain('CN-17'));
});

it('judges a refund with no amount for all that is left', async () => {
  const { front, id, refunded } = await refunder({ maxPerPayment: '20.00' });
  const refused = await front.refund(id, {});
  expect(forModel(refused)).toMatch(
    /^Not paid: Outlay refused it \(amount\)\. Do not retry or split it.*20\.00/,
  );
  expect(await outlay.admin.must('GET', `/v1/payments/${refused.body.debug_id}`)).toMatchObject({
    amount: '30.00',
  });
  expect(await refunded()).toEqual([]);
});

it('asks for the amount once a part was refunded outside Outlay', async () => {
  const { front, id } = await refunder();
  await (
    await appAt(outlay, 'simulator-spender')
  ).must('POST', `/v2/payments/captures/${id}/refund`, euros('5.00'));
  expect(forModel(await front.refund(id, {}))).toContain('State the amount');
  const tooMuch = await front.refund(id, euros('30.00'));
  expect(tooMuch).toMatchObject({ status: 422, body: { outlay: { status: 'failed' } } });
  expect(forModel(tooMuch)).toMatch(/^No money moved/);
});

it.each([euros('5.00'), {}])(
  'refuses a capture that is not listed, on the record, given %j',
  async (body) => {
    const [{ front }, other] = [await refunder(), await newSale(outlay, '123.45')];
    const refused = await front.refund(other.id, body);
    expect(refused.status).toBe(422);
    expect(forModel(refused)).toMatch(/^Not paid.*Do not retry/);
    const denial = await outlay.admin.must('GET', `/v1/payments/${refused.body.debug_id}`);
    expect(denial).toMatchObject({ rule: 'payee', captureId: other.id });
    expect(denial.amount).not.toBe('123.45');
    expect((await front.call('GET', `/v2/payments/captures/${other.id}`)).status).toBe(404);
  },
);

describe.each([
  [euros('10.00'), ['10.00']],
  [{}, ['30.00']],
])('a retry of %j', (body, once) => {
  it('under its PayPal-Request-Id gets the first refund', async () => {
    const { front, id, refunded } = await refunder();
    const first = await front.refund(id, body, 'request-1');
    expect(await front.refund(id, body, 'request-1')).toEqual(first);
    expect(forModel(await front.refund(id, euros('1.00'), 'request-1'))).toContain(
      `for the refund ${first.body.id}`,
    );
    expect(await refunded()).toEqual(once);
  });

  it('with no key pays nothing, and names the first', async () => {
    const { front, id, refunded } = await refunder();
    const [first, retry] = [await front.refund(id, body), await front.refund(id, body)];
    expect(retry.status).toBe(422);
    expect(forModel(retry)).toMatch(
      new RegExp(`already made, as ${first.body.id}, and is paid.*Do not send it again`),
    );
    expect(await refunded()).toEqual(once);
  });
});

it('does not take a reused PayPal-Request-Id for a retry if it asks for the rest, or for another invoice', async () => {
  const { front, id } = await refunder();
  await front.refund(id, euros('10.00'), 'k1');
  for (const other of [{}, { ...euros('10.00'), invoice_id: 'CN-2' }])
    expect((await front.refund(id, other, 'k1')).status).toBe(422);
});

it('shows approvers a retry that came after the repeat window, while the first was held', async () => {
  const { front, id } = await refunder({ approvalAbove: '10.00', repeatWindow: 'PT1S' });
  const first = (await front.refund(id, euros('12.00'))).body;
  const second = await until(async () => (await front.refund(id, euros('12.00'))).body.id);
  const expectFlagged = async (own, other) =>
    expect(await outlay.admin.must('GET', `/v1/payments/${own}`)).toMatchObject({
      concerns: [{ reason: 'possible_duplicate' }],
      similar: [{ id: other, kind: 'same_amount' }],
    });
  await expectFlagged(first.id, second);
  await outlay.admin.must('POST', `/v1/payments/${first.id}/approve`);
  await expectFlagged(second, first.id);
});

it.each([
  ['approve', 'COMPLETED', ['30.00']],
  ['reject', 'CANCELLED', []],
])('is PENDING while it is held, and shows the end when people %s it', async (act, status, paid) => {
  const { front, id, refunded } = await refunder({ approvalAbove: '10.00' });
  const held = await front.refund(id, {});
  expect(held).toMatchObject({ status: 201, body: { status: 'PENDING', outlay: { status: 'held' } } });
  expect(forModel(await front.refund(id, {}))).toContain(`${held.body.id}, and is held`);
  await outlay.admin.must('POST', `/v1/payments/${held.body.id}/${act}`);
  await eventually(async () =>
    expect((await front.get(`/v2/payments/refunds/${held.body.id}`)).status).toBe(status),
  );
  expect(await refunded()).toEqual(paid);
});

it.each([
  ['ammount', { ammount: euros('1.00').amount }],
  ['amount.value', { amount: { currency_code: 'EUR' } }],
  ['capture_id', { capture_id: 'ANOTHER1234567890' }],
  ['payment_instruction', { payment_instruction: { platform_fees: [] } }],
])('names %s when it cannot be used, and refunds nothing', async (field, body) => {
  const { front, id, refunded } = await refunder();
  expect(await front.refund(id, body)).toMatchObject({ status: 400, body: { details: [{ field }] } });
  expect(await refunded()).toEqual([]);
});
