import type { StatementRow } from '#statements';
import { Tally } from './tally.js';

it('counts all that left, with fees, and nothing that stayed or failed', () => {
  const tally = new Tally();
  const rows = `payment -70.00 -0.50|payment -9.00 -1.00 failed|payment 30.00 -1.17|withdrawal -900.00 0.00 pending
    unknown -5.00|unknown 4.00|reversal -30.00 1.17|fee -20.00|hold -10.00|conversion -95.00|memo -25.00|funding 64.00`;
  for (const row of rows.split(/[|\n] */)) {
    const [kind, amount, fee, state = 'done'] = row.split(' ');
    tally.add({
      kind,
      state,
      amount,
      currency: 'EUR',
      fee: fee && { amount: fee, currency: 'EUR' },
    } as StatementRow);
  }
  tally.add({ kind: 'withdrawal', state: 'done', amount: '-1800', currency: 'JPY' } as StatementRow);
  expect(tally.totals).toMatchObject({
    payments: [{ currency: 'EUR', count: 1, amount: '70.00' }],
    paidOut: [
      {
        currency: 'EUR',
        amount: '1026.67',
        parts: [
          { kind: 'payment', count: 1, amount: '70.00' },
          { kind: 'withdrawal', count: 1, amount: '900.00' },
          { kind: 'unknown', count: 1, amount: '5.00' },
          { kind: 'reversal', count: 1, amount: '30.00' },
          { kind: 'fee', count: 3, amount: '21.67' },
        ],
      },
      { currency: 'JPY', amount: '1800' },
    ],
  });
});
