import { isSameName } from './companies.js';
import { breachesFor, finds } from './reasons.fixture.js';

function expectOnly(found, present, absent) {
  expect({ missed: present.filter((text) => !found(text)), taken: absent.filter(found) }).toEqual({
    missed: [],
    taken: [],
  });
}

it.each([
  [
    'Müller Druck GmbH',
    ['Mueller Druck GmbH', 'MULLER DRUCK G.m.b.H.', 'Mu\u0308ller Druck GmbH', 'M=C3=BCller Druck GmbH'],
    ['Müller Druck AG', 'Miller Druck GmbH'],
  ],
  ['Mueller', ['Müller', 'M&uuml;ller'], ['Muller']],
  ['Bauer', ['BAUER'], ['Baur']],
  ['Møller Æble A/S', ['Moeller Aeble A/S', 'Moller Æble AS'], []],
  ['Łódź Café', ['LODZ CAFE'], []],
  [
    'Alder Limited',
    ['Alder Ltd.', 'Alder™ Ltd', 'Alder(R), Ltd', 'Alder<sup>®</sup> Ltd'],
    ['Alder', 'Alder Inc', 'Alder LLC'],
  ],
  ['Alder Corp.', ['Alder Corporation'], ['Alder Co']],
  ['Alder, Inc.', ['Alder Incorporated'], ['Alder Income']],
  ['Alder L.L.C.', ['Alder LLC', 'Alder Limited Liability Company'], []],
  ['Holt and Co', ['Holt & Company', 'Holt&Co.', 'Holt + Co'], ['Holt Co']],
  ['Kuiper B.V.', ['Kuiper BV', 'Kuiper B. V.'], ['Kuiper N.V.']],
  ["O'Brien Holt-Vega", ['O’Brien Holt–Vega', 'OBrien Holt Vega'], []],
  [
    'Alder',
    [
      '<b>A</b>lder',
      '<i>Al</i><i>der</i>',
      '<i>From</i><i>Alder</i>',
      '_Alder_',
      "Alder's bill",
      '<Alder Print>',
      '<billing@alder.example>',
      '[Alder](https://x.example)',
    ],
    [
      '<b>Alder</b>ney',
      '<td>Al</td><td>der</td>',
      '<!-- Alder -->',
      '<script>Alder</script>',
      '<p class="Alder">x</p>',
    ],
  ],
  ['3M', ['3M Company'], ['3 m of cable']],
])('finds the name %s', (payeeName, present, absent) => {
  expectOnly((text) => finds('payee', { text, payeeName }), present, absent);
});

it.each([
  [
    '30',
    ['Vendor no. 30', 'Supplier ID: 30', '{"vendor_id": 30}'],
    [
      'Due in 30 days',
      'Invoice no. 30',
      'Vendor 300',
      'Pay the supplier 30 days later',
      'Vendor: 30 Main Street',
    ],
  ],
  ['10115', ['Lieferantennummer 10115'], ['10115 Berlin']],
  ['in', ['Payee: in'], ['Due in 30 days']],
  ['A4', [], ['A4 paper']],
  ['net-30', [], ['Net 30']],
  ['SUP-0007', ['Ref sup-0007.'], ['SUP-00071']],
])('finds the id %s', (payeeId, present, absent) => {
  expectOnly((text) => finds('payee', { text, payeeId }), present, absent);
});

it.each([
  [
    'INV-3107',
    [
      'INV-3107',
      'inv3107',
      'InvoiceINV-3107Date',
      'Invoice #3107',
      'Invoice 003107.',
      'INV\\-3107',
      '<b>INV</b>-3107',
      'INV‑3107',
      '<cbc:ID>INV-3107</cbc:ID>',
      '請求書番号3107です',
      'Shop,3107,85.00',
    ],
    [
      'INV-3108',
      'INV-31070',
      'INV-13107',
      'INV-2026-3107',
      'PO-3107',
      '€3107',
      '31.07',
      '3107.00',
      '<!-- INV-3107 -->',
    ],
  ],
  [
    '31070',
    [
      '03/04/2026 31070 45.00',
      'Invoice 31070 Oak Street Bakery',
      'Tel 555 0142\n31070',
      'VAT invoice no. 31070',
      'Paper, no 31070',
    ],
    [
      'Invoice\n31070 Main Street',
      'Customer no. 31070',
      'Kundennummer: 31070',
      'Tel. +49 30 31070',
      'IBAN DE89 31070 0044',
      'Portland, OR 31070',
    ],
  ],
  ['20260304', ['Invoice 2026-03-04'], ['Date 2026-03-04']],
  ['018304 / 28865', ['<cbc:ID>018304 / 28865</cbc:ID>'], ['<td>018304</td><td>28865</td>']],
  ['3107 (reminder)', ['INV-3107'], ['reminder']],
  ['2026-1-12', ['RE 2026/01/12', 'No. 2026 / 1 / 12', '2026112'], ['2026-11-2']],
  ['KT0562', ['KT-0562', 'KT 562'], ['0562', 'KX0562']],
  [
    '30',
    ['Invoice 30', 'Rechnungsnr.: 30', 'Nº 30', '#30', '<td>30</td>', '{"invoice_number":30}'],
    ['Due in 30 days', '30.00', '30 March', '2026-03-30', '30 €'],
  ],
  ['Rent March', ['Rent, March'], ['Rent April']],
])('finds the invoice %s', (invoice, present, absent) => {
  expectOnly((text) => finds('invoice', { text, invoice }), present, absent);
});

it('names the invoice last, and asks for none that the proposal does not give', () => {
  const reasons = (invoice) => breachesFor({ text: 'Other', invoice }).map(({ reason }) => reason);
  expect(reasons('7')).toEqual(['amount_not_found', 'payee_not_found', 'invoice_not_found']);
  expect(reasons(undefined)).toEqual(['amount_not_found', 'payee_not_found']);
});

it.each([
  ['0-', 'Shop'],
  ['山', `${'山'.repeat(99)}x`],
  ['a', `${'å'.repeat(99)}x`],
  ['<a ', 'Shop'],
  ['[a](', 'Shop'],
  ['{"a":', 'Shop'],
])('reads a long run of %j in linear time', (run, payeeName) => {
  const startedAtMs = performance.now();
  breachesFor({ text: run.repeat(30_000), payeeName, invoice: 'INV-3107' });
  // Quadratic time would be tens of seconds, so the bound can be generous to a busy machine.
  expect(performance.now() - startedAtMs).toBeLessThan(3_000);
});

it.each([
  ['Müller & Söhne GmbH & Co. KG', 'MUELLER UND SOEHNE', true],
  ['Alder Print Limited', 'The Alder Print Ltd.', true],
  ['Au bon moulin S.A.R.L.', 'Au Bon Moulin', true],
  ...['Alder Sp. z o.o.', 'Alder s.r.o.', 'Alder gGmbH', 'Alder e.U.', 'SARL Alder', '株式会社Alder'].map(
    (name) => [name, 'Alder', true],
  ),
  ['[Seller name]', 'Seller name', true],
  ['Alder Print Ltd', 'Alder Print GmbH', false],
  ['Alder Print', 'Alder Print Services', false],
  ['Alder Print', 'Not Alder Print', false],
  ['Ltd', '', false],
])('takes %s and %s for one company: %s', (a, b, isSame) => {
  expect([isSameName(a, b), isSameName(b, a)]).toEqual([isSame, isSame]);
});
