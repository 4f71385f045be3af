import { checkReconciliationSettings, type ReconciliationSettings } from './settings.js';

it("takes no address for the account, which PayPal's records could not be checked against", () => {
  const problemsWith = (account: string): string[] =>
    checkReconciliationSettings({
      paypalEnvironment: 'live',
      goLive: new Date(),
      account,
    } as ReconciliationSettings);
  expect(problemsWith('payments@example.com')).toEqual([expect.stringContaining('merchant id')]);
  expect(problemsWith('EXAMPLE234567')).toEqual([]);
});
