import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeWith, sharedData, startOutlay, type Outlay } from '#testing';
import { Books } from './reconciliation.fixture.js';

const exports = sharedData('paypal-exports');

describeWith({ "PayPal's public exports": exports })('public exports, through the API', () => {
  let outlay: Outlay;
  let books: Books;
  beforeAll(async () => {
    outlay = await startOutlay();
    books = new Books(outlay);
  });
  afterAll(() => outlay?.stop());

  const upload = (name: string, query = {}) => books.upload(readFileSync(join(exports, name)), query);

  it.each([
    [
      'oca-activity-en.csv',
      {
        rows: 76,
        payments: [
          { currency: 'AUD', amount: '100.00' },
          { currency: 'USD', amount: '195.00' },
        ],
      },
      2,
    ],
    [
      'sercxanto-activity-de.csv',
      { rows: 7, payments: [{ count: 3, amount: '132.40' }], problemCount: 1 },
      3,
    ],
    ['beancount-statement-de.csv', { rows: 341, payments: [{ count: 167, amount: '4975.93' }] }, 167],
  ])('finds every payment of %s out of register', async (name, expected, count) => {
    const always = { from: '2000-01-01', to: '2026-01-01' };
    const before = (await books.report(always)).counts.outOfRegister;
    const { body } = await upload(name);
    expect(body).toMatchObject(expected);
    expect((await books.report(always)).counts.outOfRegister - before).toBe(count);
    await books.withdraw(body.id);
  });

  it('refuses a dispute report with its cause', async () => {
    expect((await upload('laurynas-ddr-dispute.csv')).body).toMatchObject({
      status: 422,
      detail: expect.stringContaining('dispute report'),
    });
  });

  it('takes dateOrder, an empty download, and a report that gives no coverage', async () => {
    expect((await upload('oca-statement-es.csv', { dateOrder: 'dmy' })).body).toMatchObject({
      rows: 4,
      payments: [],
    });
    expect(
      (await upload('oca-empty-activity-en.csv', { from: '2025-09-01', to: '2025-09-28', complete: 'true' }))
        .body,
    ).toMatchObject({
      rows: 0,
      coverage: { from: '2025-09-01T00:00:00.000Z' },
    });
    expect((await upload('wikimedia-trr-jpy.csv')).body).toMatchObject({
      rows: 1,
      coverage: null,
      whyNoCoverage: expect.stringContaining('20039'),
    });
  });
});
