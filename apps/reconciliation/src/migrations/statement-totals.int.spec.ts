import { migrate, openDatabase } from '#eventing';
import { postgresFrom } from '#service';
import { createScratchDatabase, describeIn, TEST_POSTGRES } from '#testing';
import { ReconciliationTables1798000001000 } from './1798000001000-reconciliation-tables.js';
import { VerdictRules1800000000014 } from './1800000000014-verdict-rules.js';
import { Accounting1800000000019 } from './1800000000019-accounting.js';
import { BalancesAndTotals1801000007500 } from './1801000007500-balances-and-totals.js';

const STORED = `
  INSERT INTO statements (id, import_id, imported_at, facts) VALUES ('stm-1', 'event', now(), '{}');
  INSERT INTO statement_texts (id, problems, declaration) VALUES ('stm-1', '[]', '{}');
  INSERT INTO loads (import_id) VALUES ('event');
  INSERT INTO type_classes (name, kind, classed) VALUES ('Retrait', 'payment', '{}');
  INSERT INTO book_rows (load_id, at, transaction_id, kind, state, amount, currency, accounts, description, fee, fee_currency)
  SELECT 1, now(), id, 'unknown', 'done', amount, 'EUR', '', description, fee, 'EUR' FROM (VALUES
    ('A', 'Paiements groupés', -25.00, -0.50), ('B', 'Suspension temporaire', -10.00, 0),
    ('C', 'Retrait', -3.00, NULL), ('D', 'Autre chose', -4.00, 0)) AS given (id, description, amount, fee)`;

describeIn('postgres')('a statement that an earlier release stored', () => {
  it('has newly known names classed, unless a person classed them, and all its debits totalled', async () => {
    const scratch = await createScratchDatabase(TEST_POSTGRES);
    const connections = () => postgresFrom({ OUTLAY_DATABASE_URL: scratch.url })('reconciliation');
    const migrated = async (migrations) => {
      const database = await openDatabase(connections(), { migrations });
      await migrate(database, { migrations });
      return database;
    };
    const before = [ReconciliationTables1798000001000, VerdictRules1800000000014, Accounting1800000000019];
    let database = await migrated(before);
    try {
      for (const statement of STORED.split(';')) await database.query(statement);
      await database.close();
      database = await migrated([...before, BalancesAndTotals1801000007500]);
      const column = async (select: string) => (await database.query(select)).flatMap(Object.values);
      expect(await column('SELECT kind FROM book_rows ORDER BY transaction_id')).toEqual([
        'payment',
        'hold',
        'unknown',
        'unknown',
      ]);
      expect(await column('SELECT subject FROM queue ORDER BY subject')).toEqual(['A', 'B']);
      expect(await column('SELECT paid_out FROM statement_texts')).toMatchObject([[{ amount: '32.50' }]]);
    } finally {
      await database.close();
      await scratch.drop();
    }
  });
});
