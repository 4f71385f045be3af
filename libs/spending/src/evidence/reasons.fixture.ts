import { breachesOf, NO_USAGE } from '../index.js';

/** The evidence rule's breaches. `text` is one text or several. */
export function breachesFor({
  text,
  amount = '6.40',
  currency = 'EUR',
  payeeName: name = 'Shop',
  payeeId: id = 'the-payee',
  rail = 'payout',
  invoice = undefined,
}) {
  const terms = { currency, requireEvidence: true, payees: [{ id, name, rail }] };
  const evidence = [text].flat().map((each) => ({ source: 'page', text: each }));
  return breachesOf([{ terms, usage: NO_USAGE }], { amount, currency, payee: id, invoice, evidence }, {}, [
    'evidence',
  ]);
}

export const finds = (what, given) =>
  !breachesFor(given).some(({ reason }) => reason === `${what}_not_found`);
