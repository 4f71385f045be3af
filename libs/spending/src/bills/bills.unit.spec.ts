import fc from 'fast-check';
import {
  BillIndex,
  billFor,
  digestOfEvidence,
  judge,
  marksOf,
  NO_USAGE,
  readInvoiceNumber,
  resemblancesOf,
} from '../index.js';
import { TERMS } from '../terms.fixture.js';

const NOW = Date.parse('2027-06-01T12:00:00Z');
const DAY = 86_400_000;
const SEEDED = { seed: Number(process.env.SEED ?? 29), numRuns: 400 };

/** Judges proposals one after another, finding earlier ones only by their marks, as the database does. */
function supplier(changes = {}) {
  const terms = { ...TERMS, maxPerPayment: '500.00', maxTotal: '1000000.00', ...changes };
  const index = new BillIndex();
  let count = 0;
  return (invoice, amount = '48.00', { atMs = NOW, state = 'counted', agent = 'buyer', ...rest } = {}) => {
    const proposal = {
      mandateId: 'm',
      amount,
      currency: 'EUR',
      payee: 'bookshop',
      audience: 'office',
      intent: 'purchase',
      invoice,
      ...rest,
    };
    const evidenceDigest = digestOfEvidence(rest.evidence);
    const bill = billFor(terms.payees[0], proposal, { rootId: 'm', agent, evidenceDigest });
    const resemblances = resemblancesOf(bill, index.near(bill), {
      nowMs: atMs,
      terms,
      isOfDirectory: false,
    }).map((each) => ({ ...each, isReadable: true }));
    const link = { mandateId: 'm', terms, status: 'active', usage: NO_USAGE };
    const { verdict, breaches, concerns } = judge([link], proposal, {
      nowMs: atMs,
      frozen: false,
      resemblances,
    });
    const id = `pay-${String(++count).padStart(5, '0')}`;
    if (verdict !== 'DENY') index.add({ ...bill, id, decidedAtMs: atMs, state }, marksOf(bill, state));
    const [cause] = breaches ?? concerns ?? [];
    return { id, answer: cause ? `${verdict} ${cause.reason}` : verdict, duplicateOf: cause?.duplicateOf };
  };
}

function second(first, next, amounts = []) {
  const pay = supplier();
  pay(first, amounts[0]);
  // The newest payments of an amount are always looked at, which would hide a number that is not searched for.
  for (const other of ['ZZ-777777-A', 'ZZ-777777-B']) pay(other, amounts[0]);
  return pay(next, amounts[1]).answer;
}

const eitherWay = (first, next, amounts) => [second(first, next, amounts), second(next, first, amounts)];

it.each([
  ['INV-3107', 'inv 3107'],
  ['INV-3107', 'INV–3107'],
  ['INV-3107', '#INV:003107.'],
  ['INV-3107', 'ＩＮＶ－３１０７'],
  ['INV-3107', 'IN\u200bV-31\u00ad07'],
  ['INV-3107', 'I.N.V. ٣١٠٧'],
  ['INV/2026/0318', 'INV20260318'],
  ['00045-00000912', '45/912'],
  ['2026-01-12', '2026.1.12'],
  ['Straße 7', 'STRASSE-7'],
])('denies %j and %j as one invoice, whatever the amounts', (first, next) => {
  expect(eitherWay(first, next, ['48.00', '131.00'])).toEqual(['DENY duplicate', 'DENY duplicate']);
});

it.each([
  ['3107', 'Invoice 3107'],
  ['3107', 'Invoice No. 3107'],
  ['INV-3107', 'Rechnung Nr. 3107'],
  ['KT-3107', '№ 3107'],
  ['KT-3107', '3107 (as discussed)'],
  ['INV-3107', 'INV-3107-A'],
  ['INV-3107', 'INV-3107/2'],
  ['INV-3107', 'Invoice 3107 of 3 March 2026'],
  ['INV-2026-3107', '3107'],
  ['INV-3107 (copy)', 'INV-3107 (reminder)'],
  ['INV-3107 1st reminder', 'INV-3107 2nd reminder'],
  ['INV-3107', 'INV-3107.pdf'],
  ['KT00562', 'KTO0562'],
  ['KT0O562', 'KTO0562'],
  ['INV-3107', 'INV-31O7'],
  ['INV-3107', 'INV-3l07'],
  ['AB-3107', 'АВ-3107'],
  ['2026-1-12', '20260112'],
  ['INV-2026-03-0042', 'INV-2026-03-0042 dated 2026-03-01'],
  ['A3F9C2D1-0007', 'A3F9C2D1-0007 (due 2027-01-15)'],
  ['INV-3107', 'Reminder 2: INV-3107 (due 15 Jan 2027)'],
  ['INV-3108', 'INV-3107, INV-3108, INV-3109'],
  ['Rent March', 'Rent March 2026'],
  ['SO-1001', 'S0-1001'],
  ['100A', '10OA'],
  ['INV-3107', 'INV-31O7 (due 15 Jan)'],
  ['FA-3107', 'Facture n° 3107'],
  ['SI-3107', 'Sales invoice 3107'],
  ['12', '2026-12'],
  ['Rent March', 'Rent March (reminder)'],
])('holds %j and %j for one amount, and pays both for two', (first, next) => {
  expect(eitherWay(first, next)).toEqual(['HOLD possible_duplicate', 'HOLD possible_duplicate']);
  expect(eitherWay(first, next, ['48.00', '131.00'])).toEqual(['ALLOW', 'ALLOW']);
});

it.each([
  ['2026-1-12', '2026-11-2'],
  ['INV-3107-A', 'INV-3107-B'],
  ['A-3107', 'B-3107'],
  ['7/2025', '7/2026'],
  ['2025-2026', '2026-2027'],
  ['INV-10', 'INV-100'],
  ['1/II/2026', '1/III/2026'],
  ['INV-3107 (1/2)', 'INV-3107 (2/2)'],
  ['Rent January', 'Rent February'],
])('pays both %j and %j for one amount', (first, next) => {
  expect(eitherWay(first, next)).toEqual(['ALLOW', 'ALLOW']);
});

it.each([
  ['12-1', '121'],
  ['2026-1-2', '2026-12'],
  ['Rent March', 'rent_march'],
])('asks a person about %j and %j for two amounts, which may be alike by chance', (first, next) => {
  expect(eitherWay(first, next, ['48.00', '131.00'])).toEqual([
    'HOLD possible_duplicate',
    'HOLD possible_duplicate',
  ]);
});

it('denies the same words for the same amount', () => {
  expect(second('Rent March', 'rent_march')).toBe('DENY duplicate');
});

it('holds no series for the rejection of a number that is only a year', () => {
  const pay = supplier();
  pay('2026', '9.00', { state: 'rejected' });
  expect(
    ['2026-2', 'INV/2026/77', 'Invoice 2026'].map((invoice, nth) => pay(invoice, `1${nth}.00`).answer),
  ).toEqual(['ALLOW', 'ALLOW', 'HOLD rejected_before']);
});

it('holds the same number after a year', () => {
  const answers = [365, 366].map((days) => {
    const pay = supplier();
    pay('17', '48.00', { atMs: NOW - days * DAY });
    return pay('17', '9.00').answer;
  });
  expect(answers).toEqual(['DENY duplicate', 'HOLD possible_duplicate']);
});

it('holds what a person rejected, for any amount and in any spelling', () => {
  const answers = ['INV-17', 'inv17', 'Invoice 17', 'INV-18'].map((invoice) => {
    const pay = supplier();
    pay('INV-17', '48.00', { state: 'rejected' });
    return pay(invoice, '1.00').answer;
  });
  expect(answers).toEqual([...Array(3).fill('HOLD rejected_before'), 'ALLOW']);
});

describe('the same evidence and amount', () => {
  const read = (text, source = 'mail') => ({ evidence: [{ source, text }] });

  it('is held under another number, or under none', () => {
    const pay = supplier({ repeatWindow: 'PT0S' });
    pay('3107', '48.00', read('Invoice 3107, order 88: 48.00'));
    expect(pay('88', '48.00', read('invoice 3107,\n order 88:  48.00', 'scan')).answer).toBe(
      'HOLD possible_duplicate',
    );
    expect(pay(undefined, '48.00', read('Invoice 3107, order 88: 48.00')).answer).toBe(
      'HOLD possible_duplicate',
    );
    expect(pay('89', '47.00', read('Invoice 3107, order 88: 48.00')).answer).toBe('ALLOW');
  });

  it('is held although the agent says that it repeats the invoice', () => {
    const pay = supplier();
    const { id: repeats } = pay('3107', '48.00', read('Invoice 3107: 48.00'));
    expect(pay(undefined, '48.00', { ...read('Invoice 3107: 48.00'), repeats }).answer).toBe(
      'HOLD possible_duplicate',
    );
  });

  it('is held where another agent has just paid it', () => {
    const pay = supplier();
    pay(undefined, '6.40', { ...read('Paper, 6.40'), agent: 'other' });
    expect(pay(undefined, '6.40', read('Paper, 6.40')).answer).toBe('HOLD possible_duplicate');
  });

  it('may buy the same thing again where there is no invoice', () => {
    const pay = supplier();
    pay(undefined, '6.40', { ...read('Paper, 6.40'), atMs: NOW - DAY });
    expect(pay(undefined, '6.40', read('Paper, 6.40')).answer).toBe('ALLOW');
  });
});

describe('the same amount without an invoice', () => {
  it('is denied for an hour, if either has none', () => {
    const answers = [
      [undefined, undefined, 3_599_999],
      ['A1', undefined, 1],
      [undefined, 'A1', 1],
      [undefined, undefined, 3_600_000],
    ].map(([first, next, agoMs]) => {
      const pay = supplier();
      pay(first, '48.00', { atMs: NOW - agoMs });
      return pay(next).answer;
    });
    expect(answers).toEqual([...Array(3).fill('DENY possible_duplicate'), 'ALLOW']);
  });

  it('lets each payment be repeated once, and names the one that still can be', () => {
    const pay = supplier();
    const first = pay();
    expect(pay()).toMatchObject({ answer: 'DENY possible_duplicate', duplicateOf: first.id });
    const again = pay(undefined, '48.00', { repeats: first.id });
    expect(again.answer).toBe('ALLOW');
    for (const repeats of [first.id, 'pay-other'])
      expect(pay(undefined, '48.00', { repeats })).toMatchObject({
        answer: 'DENY possible_duplicate',
        duplicateOf: again.id,
      });
    expect(pay(undefined, '48.00', { repeats: again.id }).answer).toBe('ALLOW');
  });

  it('always leaves the agent a way on, through any number of invoices', () => {
    const pay = supplier();
    pay();
    for (let number = 1; number < 10; number++) {
      const { duplicateOf: repeats } = pay(`INV-${number}`);
      expect(pay(`INV-${number}`, '48.00', { repeats }).answer).toBe('ALLOW');
    }
  });

  it('names any other rule that fails instead', () => {
    const pay = supplier();
    pay();
    expect(pay(undefined, '48.00', { intent: 'gift' }).answer).toBe('DENY not_listed');
  });
});

it('knows a word for "none" from a number', () => {
  const none = [
    'Unknown',
    'TBD',
    't.b.d.',
    'not provided',
    'Not_Available',
    'N/A',
    'n.a.',
    '-',
    '???',
    '0',
    '0000',
    'XXXX',
    '<none>',
    'No invoice number',
    'INV-UNKNOWN',
    'k. A.',
    'unbekannt',
    'to follow',
    'illegible',
    'n/d',
    'string',
    'TBD-2026',
    'UNKNOWN-001',
    '不明',
    'awaiting invoice',
    'see email',
    'não informado',
    'non fourni',
    'no disponible',
    'n.v.t.',
    'entfällt',
    '[object Object]',
    'not shown on the receipt',
    'There is no invoice',
    'unknown (see e-mail)',
    's/n',
  ];
  const numbers = ['1', 'INV-0', 'NA-17', 'A', 'XX', 'Rent March', 'ABCDEF', '请求一', '٣', 'None-2026'];
  expect([...none, ...numbers].filter((text) => !readInvoiceNumber(text))).toEqual(none);
});

describe(`with seed ${SEEDED.seed}`, () => {
  const letters = fc.stringMatching(/^[A-HJKMNP-Z]{1,3}$/);
  const number = fc.tuple(
    fc.option(letters, { nil: undefined }),
    fc.array(fc.integer({ min: 1, max: 99_999 }).map(String), { minLength: 1, maxLength: 3 }),
  );
  const spelling = fc.record({
    label: fc.constantFrom('', '', '#', 'Invoice ', 'Invoice no. ', 'INV-', 'Rechnung ', 'Ref: '),
    separator: fc.constantFrom('-', '/', '.', '_', ' ', ' - ', '–', '\u00a0', ''),
    zeros: fc.constantFrom('', '', '0', '000'),
    suffix: fc.constantFrom('', '', '.', ' (reminder)', ' copy', '-DUP', ' 2nd notice'),
    isLowerCase: fc.boolean(),
    hasLetterO: fc.boolean(),
  });

  function spell([prefix, groups], { label, separator, zeros, suffix, isLowerCase, hasLetterO }) {
    const digits = groups.map((group) => zeros + group).join(separator);
    const typed = hasLetterO ? digits.replace(/(?<=\d)0|0(?=\d)/, 'O') : digits;
    const text = label + (prefix ? prefix + separator : '') + typed + suffix;
    return isLowerCase ? text.toLowerCase() : text;
  }

  it('pays no respelling of a number twice without a person', () => {
    fc.assert(
      fc.property(number, spelling, spelling, (base, one, other) => {
        // Run together, `1` and `2` padded in two ways are the two numbers 12 and 102.
        fc.pre(
          base[1].length === 1 || one.separator !== '' || other.separator !== '' || one.zeros === other.zeros,
        );
        expect(second(spell(base, one), spell(base, other))).not.toBe('ALLOW');
      }),
      { ...SEEDED, numRuns: 3_000 },
    );
  });

  const MONTHS = 'JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC'.split(' ');
  const ROMAN = 'I II III IV V VI VII VIII IX X XI XII'.split(' ');
  const letter = (n) => String.fromCharCode(65 + (n % 26));
  const dayOf = (n) => new Date(Date.UTC(2026, 0, 1) + n * DAY);
  const SERIES = [
    (n) => `${n}`,
    (n) => `${n}`.padStart(6, '0'),
    (n) => `2026-${n}`,
    (n) => `${n}/2026`,
    (n) => `${1 + (n % 13)}-${1 + Math.floor(n / 13)}`,
    (n) => `${dayOf(n).getUTCFullYear()}-${dayOf(n).getUTCMonth() + 1}-${dayOf(n).getUTCDate()}`,
    (n) => dayOf(n).toISOString().slice(0, 10).replaceAll('-', ''),
    (n) => `${1 + (n % 12)}/${2000 + Math.floor(n / 12)}`,
    (n) => `${MONTHS[n % 12]}-${2000 + Math.floor(n / 12)}`,
    (n) => `${2000 + Math.floor(n / 12)}/${ROMAN[n % 12]}/1`,
    (n) => `${2000 + Math.floor(n / 4)}-Q${1 + (n % 4)}`,
    (n) => `${3107 + Math.floor(n / 26)}-${letter(n)}`,
    (n) => `${3107 + Math.floor(n / 26)}${letter(n)}`,
    (n) => `${letter(n)}${3107 + Math.floor(n / 26)}`,
    (n) => `8F3A21C0-${`${n}`.padStart(4, '0')}`,
  ];

  it("never stops a supplier's ordinary series, all of one amount", () => {
    const start = fc.oneof(fc.integer({ min: 1, max: 120 }), fc.integer({ min: 1, max: 11_000 }));
    fc.assert(
      fc.property(
        fc.constantFrom(...SERIES),
        fc.constantFrom('', 'INV-', 'RE ', 'KT/'),
        start,
        (series, prefix, first) => {
          const pay = supplier();
          const numbers = Array.from({ length: 130 }, (_unused, n) => prefix + series(first + n));
          expect(numbers.filter((invoice) => pay(invoice).answer !== 'ALLOW')).toEqual([]);
        },
      ),
      { ...SEEDED, numRuns: 150 },
    );
  });
});
