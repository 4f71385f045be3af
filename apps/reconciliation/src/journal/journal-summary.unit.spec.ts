import { Readable } from 'node:stream';
import { money } from '#sheets';
import { JournalTotals } from './journal-summary.js';

it('adds up the rows that it cuts off, and a row without a fee', async () => {
  const totals = new JournalTotals(['gross', 'fee', 'currency']);
  const euros = Array(1_500).fill([money('-0.10', 'EUR'), money('-0.01', 'EUR'), 'EUR']);
  const batches = Readable.from([euros, euros, [[money('500', 'JPY'), undefined, 'JPY']]]);
  const shown = await Readable.from(totals.firstOf(batches)).toArray();
  expect(shown.map(({ length }) => length)).toEqual([1_500, 500]);
  expect(totals.summary).toEqual({
    rows: 3_001,
    totals: [
      { currency: 'EUR', count: 3_000, gross: '-300.00', fee: '-30.00', net: '-330.00' },
      { currency: 'JPY', count: 1, gross: '500', fee: '0', net: '500' },
    ],
  });
});
