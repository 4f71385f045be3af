import { asChoice, asHttpUrl, asInteger, asText, setting, SettingsError, type SettingsOf } from '#service';

export const PAYPAL_ENVIRONMENTS = ['simulator', 'sandbox', 'live'] as const;
export type PayPalEnvironment = (typeof PAYPAL_ENVIRONMENTS)[number];

const HOSTS = { sandbox: 'https://api-m.sandbox.paypal.com', live: 'https://api-m.paypal.com' } as const;

/** Spread these into a service's settings, and call `checkPayPalSettings` from its `checkSettings`. */
export const PAYPAL_SETTINGS = {
  paypalEnvironment: setting(
    'OUTLAY_PAYPAL_ENVIRONMENT',
    '`simulator`, `sandbox` or `live`',
    asChoice(PAYPAL_ENVIRONMENTS),
  ),
  paypalUrl: setting(
    'OUTLAY_PAYPAL_URL',
    "The simulator's address; the sandbox and live hosts are fixed",
    asHttpUrl,
  ).optional(),
  paypalClientId: setting(
    'OUTLAY_PAYPAL_CLIENT_ID',
    "The client id of this service's PayPal REST app",
    asText,
  ),
  paypalClientSecret: setting(
    'OUTLAY_PAYPAL_CLIENT_SECRET',
    "The secret of this service's PayPal REST app",
    asText,
  ),
  paypalTimeoutMs: setting(
    'OUTLAY_PAYPAL_TIMEOUT_MS',
    'How long one call to PayPal may take',
    asInteger(100, 300_000),
  ).default('30000'),
};
export type PayPalSettings = SettingsOf<typeof PAYPAL_SETTINGS>;

export interface PayPalConnection {
  readonly environment: PayPalEnvironment;
  readonly baseUrl: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly timeoutMs: number;
}

/** Real credentials must reach only PayPal, and a setting that says "simulator" must never move real money. */
export function checkPayPalSettings({
  paypalEnvironment: environment,
  paypalUrl: url,
}: PayPalSettings): string[] {
  if (environment !== 'simulator') {
    return url === undefined
      ? []
      : [`OUTLAY_PAYPAL_URL must not be set when OUTLAY_PAYPAL_ENVIRONMENT is ${environment}`];
  }
  if (url === undefined) return ['OUTLAY_PAYPAL_URL is not set, and OUTLAY_PAYPAL_ENVIRONMENT is simulator'];
  return /(^|\.)paypal\.com\.?$/.test(new URL(url).hostname)
    ? [
        'OUTLAY_PAYPAL_URL names PayPal itself; unset it, and set OUTLAY_PAYPAL_ENVIRONMENT to sandbox or live',
      ]
    : [];
}

export function payPalConnectionOf(settings: PayPalSettings): PayPalConnection {
  const problems = checkPayPalSettings(settings);
  if (problems.length > 0) throw new SettingsError(problems);
  const environment = settings.paypalEnvironment;
  return {
    environment,
    baseUrl: environment === 'simulator' ? (settings.paypalUrl ?? '') : HOSTS[environment],
    clientId: settings.paypalClientId,
    clientSecret: settings.paypalClientSecret,
    timeoutMs: settings.paypalTimeoutMs,
  };
}
