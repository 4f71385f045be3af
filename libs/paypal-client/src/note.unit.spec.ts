import { NOTE_BYTES, noteOf } from './note.js';

const ID = 'pay-00MY0000000000000000000000';

it.each([
  [{}, `Payment ${ID}`],
  [{ invoice: 'INV-2026/001.3' }, `Invoice INV-2026/001.3 - Payment ${ID}`],
  [{ invoice: 'INV-DE-ACME-Q1-7fab-cd3e-17' }, `Invoice INV-DE-ACME-Q1-7fab-cd3e-17 - Payment ${ID}`],
  [{ invoice: ' RE\n17\u202e ', memo: 'Danke für März' }, `Invoice RE 17 - Danke für März - Payment ${ID}`],
])('writes %j', (text, note) => {
  expect(noteOf(ID, text, NOTE_BYTES.payout)).toBe(note);
});

it.each([
  'see evil.example',
  'https://x',
  'ask@evil',
  'ｅｖｉｌ．ｃｏｍ',
  'evil\u200b.com',
  'Call us now to claim this',
  'Call-us-now_to_claim/this',
  'Call us now to claim this'.replaceAll(' ', '\u2800'),
  'धोखा.भारत',
  'x'.repeat(65),
  ID,
])('leaves out the invoice %j, which is no number', (invoice) => {
  expect(noteOf(ID, { invoice }, NOTE_BYTES.payout)).toBe(`Payment ${ID}`);
});

it.each(Object.entries(NOTE_BYTES))(
  'cuts only the memo, between characters, to fit the %s rail',
  (_rail, bytes) => {
    const invoice = '9'.repeat(64);
    const note = noteOf(ID, { invoice, memo: '😀漢'.repeat(46) }, bytes);
    expect(Buffer.byteLength(note)).toBeLessThanOrEqual(bytes);
    expect(note).toMatch(new RegExp(`^Invoice ${invoice} - [😀漢]+(\\.\\.\\.)? - Payment ${ID}$`, 'u'));
  },
);
