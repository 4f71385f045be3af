import type { X509Certificate } from 'node:crypto';
import { Instant } from '#contracts';
import { isTimeZone } from '#spending';
import { checkPayPalSettings, PayPalServiceSettings } from '#paypal-client';
import { SeparateDuties } from '#service';
import {
  ArrayNotEmpty,
  IsTrueOrFalse,
  IsWholeNumber,
  OptionalSetting,
  ParsedBy,
  Satisfies,
  Setting,
} from '#settings';
import { certificatesIn } from './webhooks/certificate-check.js';

const DAY_SECONDS = 86_400;

export class ReconciliationSettings extends PayPalServiceSettings {
  @Setting('OUTLAY_PAYPAL_WEBHOOK_ID', "The id that PayPal gave the webhook of the executor's app")
  readonly webhookId!: string;

  @OptionalSetting(
    'OUTLAY_PAYPAL_WEBHOOK_CA',
    "CA certificates in PEM form that may issue PayPal's signing certificate, besides Node's own roots",
  )
  @ParsedBy(certificatesIn)
  @ArrayNotEmpty({ message: 'must be certificates in PEM form' })
  readonly webhookAuthorities?: X509Certificate[];

  @OptionalSetting(
    'OUTLAY_PAYPAL_ACCOUNT',
    'The merchant id of the account that is reconciled; required except with the simulator',
  )
  readonly account?: string;

  @OptionalSetting(
    'OUTLAY_GO_LIVE',
    'The instant from which every payment needs a decision; required except with the simulator, where it is the first start',
  )
  @ParsedBy((text) => new Date(Instant.parse(text)), 'must be an instant, such as 2027-01-01T00:00:00Z')
  readonly goLive?: Date;

  @OptionalSetting(
    'OUTLAY_ACCOUNTING_TIME_ZONE',
    "The zone of days and months wherever a request names none, in the console too; without it UTC, or in the console the browser's",
  )
  @Satisfies(isTimeZone, 'must name a time zone, such as Europe/Berlin')
  readonly accountingZone?: string;

  @SeparateDuties()
  readonly separateDuties: boolean = false;

  @Setting(
    'OUTLAY_FREEZE_ON_OUT_OF_REGISTER',
    'Whether a payment without a decision, made after go-live, freezes all spending',
  )
  @IsTrueOrFalse()
  readonly freezes: boolean = false;

  @Setting(
    'OUTLAY_SEARCH_INTERVAL_SECONDS',
    'How often Transaction Search is read, first one interval after the start; 0 reads it only on request',
  )
  @IsWholeNumber(0, 7 * DAY_SECONDS)
  readonly searchIntervalSeconds: number = 3600;

  @Setting(
    'OUTLAY_SEARCH_OVERLAP_SECONDS',
    'How much of what search already covers is read again, for rows that came late or changed',
  )
  @IsWholeNumber(0, 31 * DAY_SECONDS)
  readonly searchOverlapSeconds: number = 21_600;

  @Setting(
    'OUTLAY_STUCK_AFTER_SECONDS',
    'How long an approved payment may stay unsettled before it is a finding',
  )
  @IsWholeNumber(1, 90 * DAY_SECONDS)
  readonly stuckAfterSeconds: number = 86_400;
}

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
