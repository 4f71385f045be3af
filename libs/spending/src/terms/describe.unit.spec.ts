import { readFileSync } from 'node:fs';
import { underEarlierRules } from '#words';
import { describeTerms } from './describe.js';

const plain = (text) => text.replaceAll('\u00a0', ' ');

it('words terms as they were meant when a decision was made', () => {
  const terms = { currency: 'EUR', maxPerPayment: '90', maxTotal: '900', approvalAbove: '50.00' };
  const wordsOf = (each) => [
    plain(describeTerms(each).Approval),
    describeTerms(each)['The same amount again'],
  ];
  expect(wordsOf(terms)).toEqual([
    'Above 50.00 EUR to one account within 24 hours without a person: 1 person',
    'Refused within 1 hour, unless both have invoices or the agent confirms it',
  ]);
  expect(wordsOf(underEarlierRules(terms))).toEqual([
    'Above 50.00 EUR in one payment: 1 person',
    'Paid, unless the invoice is the same',
  ]);
});

it('imports only what a browser can load', () => {
  const [files, packages] = [new Set([new URL('describe.ts', import.meta.url).href]), new Set()];
  for (const file of files)
    for (const [, path] of readFileSync(new URL(file), 'utf8').matchAll(
      /^(?:import|export) (?!type )[^;]*? from '(.+)';/gm,
    ))
      if (path.startsWith('.')) files.add(new URL(path.replace(/js$/, 'ts'), file).href);
      else packages.add(path);
  expect([...packages].sort()).toEqual(['#contracts/endpoints', '#money', '#words', 'luxon']);
});
