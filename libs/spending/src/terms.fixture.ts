export const TERMS = {
  agent: 'office-buyer',
  currency: 'EUR',
  maxPerPayment: '40.00',
  maxTotal: '100.00',
  payees: [{ id: 'bookshop', name: 'The Corner Bookshop', rail: 'payout', account: 'shop@example.com' }],
  audiences: ['office'],
  intents: ['purchase'],
  validFrom: '2026-01-01T00:00:00Z',
  validUntil: '2028-01-01T00:00:00Z',
};
