import { defaultMappingFor } from './accounts.js';
import { bookingsOf } from './bookings.js';
import { datevLine } from './datev.js';

const mapping = { ...defaultMappingFor('datev'), transfers: '1360' };
const movement = { at: 0, gross: '5.00', currency: 'EUR', kind: 'reversal', refundedCapture: null };
const bookingOf = (more) => bookingsOf({ ...movement, ...more }, mapping, new Map(), 'UTC')[0];

describe('a booking', () => {
  it.each([
    ['T1101', 'Reversal of ACH Withdrawal Transaction', '1360'],
    ['Reversal of ACH Deposit', 'Reversal of ACH Deposit', '1360'],
    ['T1201', 'Chargeback', '1590'],
  ])('says what kind of reversal %s is', (description, what, account) => {
    expect(bookingOf({ description })).toMatchObject({ what, account });
  });

  it("keeps an invoice's number whole beside the one that DATEV takes", () => {
    const line = datevLine(bookingOf({ invoice: '2027.01_Ä5' })).toString('latin1');
    expect(line).toMatch(/;"2027015";.*;"2027.01_Ä5";/);
  });
});
