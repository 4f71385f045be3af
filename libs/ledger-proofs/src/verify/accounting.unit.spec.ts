import { AccountingAudit } from './accounting-audit.js';
import { FaultList } from './faults.js';

const person = (name: string) => ({ id: `oidc:${name}`, name, role: 'finance' });
const terms = {
  ...{ name: 'Hosting', kind: 'refund', currency: 'EUR', maxPerPayment: '5.00', reason: 'Contract' },
  ...{ timeZone: 'UTC', validFrom: '2027-01-01T00:00:00Z', validUntil: '2027-02-01T00:00:00Z' },
};
const ofExpected = { expectedPaymentId: 'exp-1', by: person('first') };
const stated = ['expected-payment.stated', { ...ofExpected, terms, needsConfirmation: true }];
const debit = (changes = {}) => [
  'finding.expected',
  {
    ...{ findingId: 'fnd-1', kind: 'out_of_register', message: '', subject: 'A', references: ['A'] },
    ...{ expectedPaymentId: 'exp-1', at: terms.validFrom, amount: '5.00', currency: 'EUR', ...changes },
  },
];
const step = (type: string, name: string) => [
  `finding.${type}`,
  { findingId: 'fnd-1', references: [], note: '', category: '', by: person(name) },
];
const confirmed = (name: string) => ['expected-payment.confirmed', { ...ofExpected, by: person(name) }];

it.each([
  ['a debit within its terms', [stated, confirmed('second'), debit()], []],
  ['a debit that is too large, chained before its terms', [debit({ amount: '5.01' }), stated], ['cap']],
  ['a debit in another currency', [stated, debit({ currency: 'USD' })], ['cap']],
  ['a debit after the end', [stated, debit({ at: terms.validUntil })], ['cap']],
  ['one person confirming their own terms', [stated, confirmed('first')], ['unapproved']],
  ['two people accepting', [step('acceptance-proposed', 'first'), step('accepted', 'second')], []],
  [
    'one person accepting twice',
    [step('acceptance-proposed', 'first'), step('accepted', 'first')],
    ['unapproved'],
  ],
])('judges %s', (_title, events, kinds) => {
  const faults = new FaultList();
  const audit = new AccountingAudit(faults);
  events.forEach(([type, data], index) =>
    audit.add({ type: `outlay.${type}.v1`, data } as never, { index, line: index }),
  );
  expect([faults.listed.map(({ kind }) => kind), audit.unchecked]).toEqual([kinds, 0]);
});
