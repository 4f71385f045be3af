import { z } from 'zod';

export const PAYPAL_ENVIRONMENTS = ['simulator', 'sandbox', 'live'] as const;
export type PayPalEnvironment = (typeof PAYPAL_ENVIRONMENTS)[number];

const HOSTS = { sandbox: 'https://api-m.sandbox.paypal.com', live: 'https://api-m.paypal.com' } as const;

/** Spread these into a service's settings, and refine the whole with `checkPayPalSettings`. */
export const PAYPAL_SETTINGS = {
  OUTLAY_PAYPAL_ENVIRONMENT: z
    .enum(PAYPAL_ENVIRONMENTS)
    .describe('Which PayPal to call: simulator, sandbox or live.'),
  OUTLAY_PAYPAL_URL: z
    .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
    .optional()
    .describe("The simulator's address. Refused with sandbox or live, whose hosts are fixed."),
  OUTLAY_PAYPAL_CLIENT_ID: z.string().min(1).describe("The client id of this service's PayPal REST app."),
  OUTLAY_PAYPAL_CLIENT_SECRET: z.string().min(1).describe("That app's secret."),
  OUTLAY_PAYPAL_TIMEOUT_SECONDS: z.coerce
    .number()
    .min(0.1)
    .max(300)
    .default(30)
    .describe('How long one call to PayPal may take.'),
};
export type PayPalSettings = z.infer<z.ZodObject<typeof PAYPAL_SETTINGS>>;

export interface PayPalConnection {
  readonly environment: PayPalEnvironment;
  readonly baseUrl: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly timeoutMs: number;
}

/** Real credentials must reach only PayPal, and a setting that says "simulator" must never move real money. */
function urlFault({
  OUTLAY_PAYPAL_ENVIRONMENT: environment,
  OUTLAY_PAYPAL_URL: url,
}: PayPalSettings): string | undefined {
  if (environment !== 'simulator')
    return url === undefined ? undefined : `must not be set for ${environment} PayPal`;
  if (url === undefined) return 'is required when OUTLAY_PAYPAL_ENVIRONMENT is simulator';
  const isPayPal = URL.canParse(url) && /(^|\.)paypal\.com\.?$/.test(new URL(url).hostname);
  return isPayPal
    ? 'names PayPal itself: unset it, and set OUTLAY_PAYPAL_ENVIRONMENT to sandbox or live'
    : undefined;
}

export function checkPayPalSettings(settings: PayPalSettings, context: z.RefinementCtx): void {
  const message = urlFault(settings);
  if (message) context.addIssue({ code: 'custom', path: ['OUTLAY_PAYPAL_URL'], message });
}

export function payPalConnectionOf(settings: PayPalSettings): PayPalConnection {
  const fault = urlFault(settings);
  if (fault) throw new Error(`OUTLAY_PAYPAL_URL ${fault}.`);
  const environment = settings.OUTLAY_PAYPAL_ENVIRONMENT;
  return {
    environment,
    baseUrl: environment === 'simulator' ? (settings.OUTLAY_PAYPAL_URL ?? '') : HOSTS[environment],
    clientId: settings.OUTLAY_PAYPAL_CLIENT_ID,
    clientSecret: settings.OUTLAY_PAYPAL_CLIENT_SECRET,
    timeoutMs: settings.OUTLAY_PAYPAL_TIMEOUT_SECONDS * 1000,
  };
}
