import { listHoles, migrate, openDatabase } from '#eventing';
import { postgresFrom } from '#service';
import { createScratchDatabase, describeIn, TEST_POSTGRES } from '#testing';
import { projectPayments } from '../payments/payment-projection.js';
import { ReconciliationTables1798000001000 } from './1798000001000-reconciliation-tables.js';
import { VerdictRules1800000000014 } from './1800000000014-verdict-rules.js';
import { Accounting1800000000019 } from './1800000000019-accounting.js';
import { StatementReview1801000002000 } from './1801000002000-statement-review.js';
import { Books1801000011000 } from './1801000011000-books.js';

const BEFORE = [ReconciliationTables1798000001000, VerdictRules1800000000014, Accounting1800000000019];
const DETAILS = { invoice: 'R-1', audience: 'office', intent: 'purchase' };
const APPROVAL = {
  type: 'payment.approved',
  time: '2026-03-01T10:00:00.000Z',
  data: { paymentId: 'pay-1', proposal: DETAILS, instruction: { amount: '6.40', currency: 'EUR' } },
};

describeIn('postgres')('a payment that release 1 stored without its details', () => {
  let scratch, database;

  async function migrateWith(migrations) {
    await database?.close();
    const connections = postgresFrom({ OUTLAY_DATABASE_URL: scratch.url })('reconciliation');
    database = await openDatabase(connections, { migrations });
    await migrate(database, { migrations });
  }
  const details = () => database.query('SELECT invoice, audience, intent FROM payments');

  beforeEach(async () => {
    [scratch, database] = [await createScratchDatabase(TEST_POSTGRES), undefined];
    await migrateWith(BEFORE);
    await database.query(`INSERT INTO payments (id, decision) VALUES ('pay-1', 'approved')`);
  });
  afterEach(async () => {
    await database.close();
    await scratch.drop();
  });

  it('has its decision sent again', async () => {
    await migrateWith([...BEFORE, StatementReview1801000002000, Books1801000011000]);
    expect(await listHoles(database)).toMatchObject([{ topic: 'mandates', filledThrough: '0' }]);
    await projectPayments(database, [APPROVAL]);
    expect(await details()).toEqual([DETAILS]);
  });
});
