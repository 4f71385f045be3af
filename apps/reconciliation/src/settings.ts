import type { X509Certificate } from 'node:crypto';
import { Instant } from '#contracts';
import { isTimeZone } from '#mandate-rules';
import { checkPayPalSettings, PAYPAL_SETTINGS } from '#paypal-client';
import {
  asBoolean,
  asChoice,
  asInteger,
  asText,
  SEPARATE_DUTIES,
  setting,
  type Parser,
  type ServiceSettings,
} from '#service';
import { certificatesIn } from './webhooks/certificate-check.js';

const DAY_SECONDS = 86_400;

const asInstant: Parser<Date> = (text) => {
  if (!Instant.safeParse(text).success) throw new Error('must be an instant, such as 2027-01-01T00:00:00Z');
  return new Date(text);
};

const asZone: Parser<string> = (text) => {
  if (!isTimeZone(text)) throw new Error('must name a time zone, such as Europe/Berlin');
  return text;
};

const asCertificates: Parser<X509Certificate[]> = (text) => {
  const certificates = certificatesIn(text);
  if (certificates.length === 0) throw new Error('must be certificates in PEM form');
  return certificates;
};

export const RECONCILIATION_SETTINGS = {
  ...PAYPAL_SETTINGS,
  webhookId: setting(
    'OUTLAY_PAYPAL_WEBHOOK_ID',
    "The id that PayPal gave the webhook of the executor's app",
    asText,
  ),
  webhookAuthorities: setting(
    'OUTLAY_PAYPAL_WEBHOOK_CA',
    "CA certificates in PEM form that may issue PayPal's signing certificate, besides Node's own roots",
    asCertificates,
  ).optional(),
  account: setting(
    'OUTLAY_PAYPAL_ACCOUNT',
    'The merchant id of the account that is reconciled; required except with the simulator',
    asText,
  ).optional(),
  goLive: setting(
    'OUTLAY_GO_LIVE',
    'The instant from which every payment needs a decision; required except with the simulator, where it is the first start',
    asInstant,
  ).optional(),
  accountingZone: setting(
    'OUTLAY_ACCOUNTING_TIME_ZONE',
    "The zone of days and months wherever a request names none, in the console too; without it UTC, or in the console the browser's",
    asZone,
  ).optional(),
  separateDuties: SEPARATE_DUTIES,
  freezes: setting(
    'OUTLAY_FREEZE_ON_OUT_OF_REGISTER',
    'Whether a payment without a decision, made after go-live, freezes all spending',
    asBoolean,
  ).default('false'),
  withdrawals: setting(
    'OUTLAY_WITHDRAWALS',
    '`review` makes each withdrawal to a bank or card a finding; `show` only states it in the verdict',
    asChoice(['show', 'review']),
  ).default('show'),
  searchIntervalSeconds: setting(
    'OUTLAY_SEARCH_INTERVAL_SECONDS',
    'How often Transaction Search is read, first one interval after the start; 0 reads it only on request',
    asInteger(0, 7 * DAY_SECONDS),
  ).default('3600'),
  searchOverlapSeconds: setting(
    'OUTLAY_SEARCH_OVERLAP_SECONDS',
    'How much of what search already covers is read again, for rows that came late or changed',
    asInteger(0, 31 * DAY_SECONDS),
  ).default('21600'),
  stuckAfterSeconds: setting(
    'OUTLAY_STUCK_AFTER_SECONDS',
    'How long an approved payment may stay unsettled before it is a finding',
    asInteger(1, 90 * DAY_SECONDS),
  ).default('86400'),
};

export type ReconciliationSettings = ServiceSettings<typeof RECONCILIATION_SETTINGS>;

export function checkReconciliationSettings(settings: ReconciliationSettings): string[] {
  const problems = checkPayPalSettings(settings);
  if (settings.paypalEnvironment === 'simulator') return problems;
  if (settings.account === undefined)
    problems.push("OUTLAY_PAYPAL_ACCOUNT is not set (the account's merchant id)");
  // PayPal's records name their account by merchant id, so with an address another account's would pass as ours.
  if (settings.account?.includes('@'))
    problems.push("OUTLAY_PAYPAL_ACCOUNT must be the account's merchant id, not its e-mail address");
  if (settings.goLive === undefined)
    problems.push('OUTLAY_GO_LIVE is not set (the instant from which every payment needs a decision)');
  // Anyone can have PayPal's test page sign an event over this id, with the live certificate.
  if (settings.webhookId === 'WEBHOOK_ID')
    problems.push('OUTLAY_PAYPAL_WEBHOOK_ID must be the id of your own webhook');
  return problems;
}

const SIMULATED_ACCOUNT = 'SMLTRACCT2345';

export const accountOf = ({ account }: ReconciliationSettings): string => account ?? SIMULATED_ACCOUNT;

/** PayPal's records name an account by merchant id, which cannot be compared with an e-mail address. */
export function isOtherAccount(settings: ReconciliationSettings, stated: string | undefined): boolean {
  const account = accountOf(settings);
  return stated !== undefined && !account.includes('@') && stated !== account;
}
