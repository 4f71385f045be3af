import { generateKeyPairSync } from 'node:crypto';
import {
  checkTerms,
  inherit,
  issuerJwkOf,
  mandateIdOf,
  narrowingErrors,
  signTerms,
  verifyTerms,
} from './index.js';
import { TERMS } from './terms.fixture.js';

const [PAYEE] = TERMS.payees;

it.each([
  [{ maxTotl: '5.00' }, 'maxTotl'],
  [{ maxTotal: undefined }, 'maxTotal'],
  [{ maxTotal: 100 }, 'maxTotal'],
  [{ maxPerPayment: '100.01' }, 'maxPerPayment'],
  [{ maxPerPayment: '0' }, 'maxPerPayment'],
  [{ currency: 'USDC' }, 'currency'],
  [{ currency: 'JPY', maxTotal: '100.50' }, 'maxTotal'],
  [{ validUntil: '2025-01-01T00:00:00Z' }, 'validUntil'],
  [{ validFrom: '2026-01-01' }, 'validFrom'],
  [{ validFrom: '2026-02-30T00:00:00Z' }, 'validFrom'],
  [{ timeZone: 'Berlin' }, 'timeZone'],
  [{ limits: [{ period: 'day' }] }, 'limits[0]'],
  [{ limits: [{ period: 'day', maxAmuont: '1.00', maxCount: 1 }] }, 'limits[0].maxAmuont'],
  [{ limits: [{ rolling: 'P1M', maxCount: 1 }] }, 'limits[0].rolling'],
  [{ payees: [PAYEE, PAYEE] }, 'payees[1].id'],
  [{ payees: [{ ...PAYEE, account: undefined }] }, 'payees[0].account'],
  [{ payees: [{ ...PAYEE, rail: 'refund' }] }, 'payees[0]'],
])('terms with %j are refused, naming %s', (changes, field) => {
  expect(checkTerms({ ...TERMS, ...changes }).errors.map((error) => error.field)).toEqual([field]);
});

describe('narrowing', () => {
  const parent = {
    ...TERMS,
    approvalAbove: '25.00',
    requireEvidence: true,
    limits: [{ period: 'day', maxCount: 5 }],
  };

  it.each([
    [{ maxTotal: '100.01' }, 'maxTotal'],
    [{ maxPerPayment: '41.00' }, 'maxPerPayment'],
    [{ approvalAbove: '26.00' }, 'approvalAbove'],
    [{ payees: ['bookshop', 'other'] }, 'payees[1]'],
    [{ audiences: ['home'] }, 'audiences[0]'],
    [{ intents: ['gift'] }, 'intents[0]'],
    [{ validFrom: '2025-01-01T00:00:00Z' }, 'validFrom'],
    [{ validUntil: '2029-01-01T00:00:00Z' }, 'validUntil'],
    [{ requireEvidence: false }, 'requireEvidence'],
    [{ limits: [{ period: 'day', maxCount: 6 }] }, 'limits[0]'],
    [{ currency: 'USD' }, 'currency'],
  ])('refuses %j', (task, field) => {
    expect(narrowingErrors(parent, { task: 't', ...task }).map((error) => error.field)).toEqual([field]);
  });

  it('inherits what is omitted, and keeps the cap for one payment within the total', () => {
    expect(narrowingErrors(parent, { task: 't', maxTotal: '10.00' })).toEqual([]);
    expect(inherit(parent, { maxTotal: '10.00' })).toEqual({
      ...parent,
      maxTotal: '10.00',
      maxPerPayment: '10.00',
    });
  });
});

describe.each([
  ['EdDSA', () => generateKeyPairSync('ed25519')],
  ['ES256', () => generateKeyPairSync('ec', { namedCurve: 'P-256' })],
])('terms signed with %s', (_algorithm, generate) => {
  const [pair, rotated] = [generate(), generate()];
  const issuers = [pair, rotated].map(({ publicKey }) => ({
    name: 'treasury',
    publicKey: issuerJwkOf(publicKey),
  }));
  const idOf = async (terms, key) =>
    mandateIdOf((await verifyTerms(await signTerms(terms, 'eu', key.privateKey), 'eu', issuers)).value, 'eu');

  it('have one id however often they are signed, unless a nonce is added', async () => {
    const ids = [
      await idOf(TERMS, pair),
      await idOf(TERMS, pair),
      await idOf(TERMS, rotated),
      await idOf({ ...TERMS, nonce: '2' }, pair),
    ];
    expect(ids.map((id) => id === ids[0])).toEqual([true, true, true, false]);
  });

  it('are refused elsewhere, from a stranger, altered, or unsigned', async () => {
    const jws = await signTerms(TERMS, 'eu', pair.privateKey);
    const [header, payload, signature] = jws.split('.');
    const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
    const results = [
      await verifyTerms(jws, 'us', issuers),
      await verifyTerms(jws, 'eu', issuers.slice(1)),
      await verifyTerms(
        `${header}.${encode({ ...TERMS, deployment: 'eu', maxTotal: '900.00' })}.${signature}`,
        'eu',
        issuers,
      ),
      await verifyTerms(`${encode({ alg: 'none' })}.${payload}.`, 'eu', issuers),
    ];
    expect(results.map(({ errors }) => errors[0].field)).toEqual(['deployment', 'jws', 'jws', 'jws']);
  });
});
