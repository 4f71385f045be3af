import { startOutlay, until, type Outlay } from '#testing';
import { appAt, Purchase } from './paypal.fixture.js';
import { Books, lastHour } from './reconciliation.fixture.js';

let outlay: Outlay;
let books: Books;

beforeAll(async () => {
  outlay = await startOutlay();
  books = new Books(outlay);
});
afterAll(() => outlay?.stop());

const sim = (path: string, body: object) => outlay.simulator.must('POST', `/_sim/${path}`, body);

async function searched() {
  const [from, to] = [-3_600_000, 60_000].map((ms) => new Date(Date.now() + ms).toISOString());
  const reader = await appAt(outlay, 'simulator-reader');
  const page = await reader.must(
    'GET',
    `/v1/reporting/transactions?start_date=${from}&end_date=${to}&page_size=500`,
  );
  return page.transaction_details.map(({ transaction_info }) => transaction_info);
}

/** A settlement report of these rows. It carries no reference to a payment, and does not say what a row undoes. */
function statementOf(rows): string {
  const time = (iso: string): string => `${iso.slice(0, 19).replaceAll('-', '/').replace('T', ' ')} +0000`;
  const [first, last] = [rows[0], rows.at(-1)].map((row) => time(row.transaction_initiation_date));
  const lines = rows.map(({ transaction_amount: { value }, ...row }) =>
    [
      ...['SB', row.transaction_id, row.transaction_event_code, time(row.transaction_initiation_date)],
      ...[value.startsWith('-') ? 'DR' : 'CR', value.replace(/[-.]/g, ''), 'EUR'],
    ].join(),
  );
  return [
    `RH,${last},A,SMLTRACCT2345,011`,
    'FH,01',
    `SH,${first},${last},SMLTRACCT2345,`,
    'CH,Transaction ID,Transaction Event Code,Transaction Initiation Date,Transaction Debit or Credit,Gross Transaction Amount,Gross Transaction Currency',
    ...lines,
    ...['SC', 'RC', 'FF'].map((kind) => `${kind},${lines.length}`),
    '',
  ].join('\n');
}

/** No finding has opened, not even one that closed again. */
async function expectClean(): Promise<void> {
  await until(async () => expect(await books.synced()).toMatchObject({ verdict: 'verified_zero' }) ?? true);
  expect((await outlay.admin.must('GET', '/v1/reconciliation/findings')).items).toEqual([]);
}

async function journalOf(...ids: string[]): Promise<string[]> {
  const { items: rows } = await outlay.admin.must(
    'GET',
    `/v1/reconciliation/journal?${new URLSearchParams(lastHour())}`,
  );
  expect(rows.filter(({ payment }) => !payment)).toEqual([]);
  return rows.flatMap(({ payment, gross, fee }) => (ids.includes(payment) ? `${gross} ${fee}` : [])).sort();
}

describe.each([false, true])(
  'a cancelled payout, where it comes back under a new id: %s',
  (returnedItemHasNewId) => {
    async function cancel(beforehand?: () => Promise<unknown>): Promise<Purchase> {
      await sim('settings', { returnedItemHasNewId });
      const purchase = await Purchase.make(outlay, 'payout', 'unregistered');
      const first = (await purchase.reaches('pending')).paypalIds.transactionId;
      await beforehand?.();
      await outlay.admin.must('POST', `/v1/payments/${purchase.id}/cancel`);
      expect((await purchase.reaches('returned')).paypalIds.transactionId !== first).toBe(
        returnedItemHasNewId,
      );
      return purchase;
    }

    it('is no finding when search saw it pending, and its money is back in the journal', async () => {
      const { id } = await cancel(() => books.sync());
      await expectClean();
      expect(await journalOf(id)).toEqual(['-30.00 -0.60', '30.00 0.60']);
    });

    it('is no finding when a statement is the first to show it', async () => {
      const known = (await searched()).length;
      await sim('settings', { searchLagSeconds: 3_600 });
      await cancel();
      await sim('settings', { searchLagSeconds: 0 });
      const statement = await books.upload(statementOf((await searched()).slice(known)));
      expect(statement).toMatchObject({ status: 201 });
      await until(async () => (await outlay.sql('SELECT FROM reconciliation.queue')).length === 0);
      expect((await outlay.admin.must('GET', '/v1/reconciliation/findings')).items).toEqual([]);
      await books.withdraw(statement.body.id);
      await expectClean();
    });

    it('is no finding when the webhook comes before the executor knows', async () => {
      await sim('settings', { returnedItemHasNewId });
      const purchase = await Purchase.make(outlay, 'payout', 'unregistered');
      await purchase.reaches('pending');
      await sim('faults', { fault: 'read_error', times: 1_000 });
      await purchase.settle('RETURNED');
      const heard = `SELECT FROM reconciliation.webhooks WHERE payment_id = $1 AND state = 'reversed'
      AND NOT EXISTS (SELECT FROM reconciliation.queue)`;
      await until(async () => (await outlay.sql(heard, [purchase.id])).length > 0);
      await outlay.simulator.must('DELETE', '/_sim/faults');
      await purchase.reaches('returned');
      await expectClean();
    });
  },
);

/** Approved together while a call is under way, so that some share a batch. */
async function payTogether(): Promise<string[]> {
  const agent = await outlay.newAgent();
  await sim('faults', { fault: 'delay', delayMs: 500 });
  const answers = await Promise.all(
    ['1.00', '2.00', '3.00', '4.00'].map((amount) => agent.pay(amount, {}, { wait: 45 })),
  );
  return answers.map(({ body }) => body.id);
}

it('a batch with one hold and a failed item is verified, and the journal has only what was paid', async () => {
  const known = (await searched()).length;
  await sim('faults', { fault: 'fail' });
  const ids = await payTogether();
  const codes = (await searched()).slice(known).map((row) => row.transaction_event_code);
  expect(codes.filter((code) => code === 'T1105')).toHaveLength(4);
  expect(codes.filter((code) => code === 'T1503').length).toBeLessThan(4);
  await expectClean();
  expect(await journalOf(...ids)).toHaveLength(3);
});

it.each(['failed', 'unlisted'])(
  'a denied batch whose items are %s is verified, and not in the journal',
  async (deniedBatchItems) => {
    await sim('settings', { deniedBatchItems });
    await sim('faults', { fault: 'deny_batch', delayMs: 50 });
    const purchase = await Purchase.make(outlay, 'payout');
    await purchase.reaches('failed');
    await expectClean();
    expect(await journalOf(purchase.id)).toEqual([]);
  },
);
