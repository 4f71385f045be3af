import { CommonSettings } from '#service';
import {
  IsHttpUrl,
  IsOneOf,
  IsWholeNumber,
  OptionalSetting,
  readSettings,
  Setting,
  SettingsError,
  type Environment,
} from '#settings';

export const PAYPAL_ENVIRONMENTS = ['simulator', 'sandbox', 'live'] as const;
export type PayPalEnvironment = (typeof PAYPAL_ENVIRONMENTS)[number];

const HOSTS = { sandbox: 'https://api-m.sandbox.paypal.com', live: 'https://api-m.paypal.com' } as const;

/** Extend it for a service that calls PayPal, and call `checkPayPalSettings` from its `checkSettings`. */
export class PayPalServiceSettings extends CommonSettings {
  @Setting('OUTLAY_PAYPAL_ENVIRONMENT', '`simulator`, `sandbox` or `live`')
  @IsOneOf(PAYPAL_ENVIRONMENTS)
  readonly paypalEnvironment!: PayPalEnvironment;

  @OptionalSetting('OUTLAY_PAYPAL_URL', "The simulator's address; the sandbox and live hosts are fixed")
  @IsHttpUrl()
  readonly paypalUrl?: string;

  @Setting('OUTLAY_PAYPAL_CLIENT_ID', "The client id of this service's PayPal REST app")
  readonly paypalClientId!: string;

  @Setting('OUTLAY_PAYPAL_CLIENT_SECRET', "The secret of this service's PayPal REST app")
  readonly paypalClientSecret!: string;

  @Setting('OUTLAY_PAYPAL_TIMEOUT_MS', 'How long one call to PayPal may take')
  @IsWholeNumber(100, 300_000)
  readonly paypalTimeoutMs: number = 30_000;
}

const OWN = [
  'paypalEnvironment',
  'paypalUrl',
  'paypalClientId',
  'paypalClientSecret',
  'paypalTimeoutMs',
] as const;
export type PayPalSettings = Pick<PayPalServiceSettings, (typeof OWN)[number]>;

/** For a command that calls PayPal and runs no service. */
export const readPayPalSettings = (environment: Environment): PayPalSettings =>
  readSettings(PayPalServiceSettings, environment, OWN);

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
