import { FrontService } from './front.service.js';

it.each([
  ['api-m.sandbox.paypal.com', 'live', false],
  ['api.sandbox.paypal.com', 'live', false],
  ['api.sandbox.paypal.com', 'sandbox', true],
  ['api-m.paypal.com', 'live', true],
  ['api-m.paypal.com', 'simulator', true],
])('a program that calls %s, where Outlay is %s, may spend: %s', async (host, environment, maySpend) => {
  const tokens = { credentialsIn: async () => ({ client: {} }) };
  const front = new FrontService(tokens, {}, { ask: async () => ({ environment }) }, {});
  const asked = front.spenderOf({ caller: {}, headers: { 'outlay-paypal-host': host } });
  if (maySpend) expect(await asked).toMatchObject({ base: `https://${host}` });
  else await expect(asked).rejects.toThrow('moves real money');
});
