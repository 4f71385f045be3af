import { newestTypeOf } from './catalog.js';
import { readEvent, upcast } from './upcast.js';

const by = { id: 'key-1', name: 'admin', role: 'admin' };
const terms = {
  agent: 'buyer',
  currency: 'EUR',
  maxPerPayment: '40.00',
  maxTotal: '100.00',
  payees: [{ id: 'shop', name: 'The Shop', rail: 'payout', account: 'shop@example.com' }],
  audiences: ['office'],
  intents: ['purchase'],
  validFrom: '2026-01-01T00:00:00Z',
  validUntil: '2028-01-01T00:00:00Z',
};
const registered = (changes, type = 'outlay.mandate.registered.v1') => ({
  type,
  data: { mandateId: 'm', rootId: 'm', issuer: 'own', jws: 'a.b.c', by, terms: { ...terms, ...changes } },
});

it('writes an event in its newest version', () => {
  expect(['payment.approved', 'key.revoked'].map(newestTypeOf)).toEqual([
    'outlay.payment.approved.v3',
    'outlay.key.revoked.v1',
  ]);
});

describe('reading a stored event', () => {
  it('gives an old version the shape of the current one, and leaves the original as it was', () => {
    const stored = Object.freeze({
      id: 'e',
      type: 'outlay.key.created.v1',
      data: Object.freeze({ keyId: 'k', by }),
    });
    const convert = (data) => ({ ...data, expiresAt: '2027-01-01T00:00:00Z' });
    expect(upcast(stored, { 'outlay.key.created.v1': convert })).toEqual({
      id: 'e',
      type: 'key.created',
      data: { keyId: 'k', by, expiresAt: '2027-01-01T00:00:00Z' },
    });
  });

  it("holds history to none of the API's limits", () => {
    const event = registered({ agent: 'a'.repeat(5_000), audiences: Array(5_000).fill('office') });
    expect(readEvent(event).data).toBe(event.data);
  });

  it.each([
    ['an unknown version', registered({}, 'outlay.mandate.registered.v99'), 'newer'],
    ['an unknown term', registered({ maxPerWeekday: '5.00' }), 'newer'],
    [
      'an unknown part of a limit',
      registered({ limits: [{ period: 'day', maxCount: 1, perMoon: true }] }),
      'newer',
    ],
    ['a damaged term', registered({ maxTotal: 100 }), 'unreadable'],
  ])('tells %s from what it knows', (_name, event, answer) => {
    expect(readEvent(event)).toBe(answer);
  });

  it("refuses to pass over an unknown event in a service's own store", () => {
    expect(() => upcast(registered({}, 'outlay.mandate.registered.v99'))).toThrow(
      'written by a newer release',
    );
  });
});
