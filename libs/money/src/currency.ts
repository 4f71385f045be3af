/** PayPal takes no decimals for these, though ISO 4217 gives HUF and TWD two. */
const WHOLE_UNIT_CURRENCIES: readonly string[] = ['HUF', 'JPY', 'TWD'];

export const PAYPAL_CURRENCIES: readonly string[] =
  'AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD HUF ILS JPY MXN MYR NOK NZD PHP PLN SEK SGD THB TWD USD'.split(
    ' ',
  );

export function isPayPalCurrency(currency: string): boolean {
  return PAYPAL_CURRENCIES.includes(currency);
}

export function decimalsOf(currency: string): 0 | 2 {
  return WHOLE_UNIT_CURRENCIES.includes(currency) ? 0 : 2;
}
