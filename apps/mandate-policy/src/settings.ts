import { SeparateDuties, StorageSettings } from '#service';
import { IsTrueOrFalse, IsWholeNumber, OptionalSetting, ParsedBy, Satisfies, Setting } from '#settings';
import { readSigningKey, type SigningKey } from '#signing';

export class PolicySettings extends StorageSettings {
  @OptionalSetting(
    'OUTLAY_ISSUER_KEY',
    "The deployment's own Ed25519 issuer key in PEM form, which signs an admin's plain terms",
  )
  @ParsedBy(readSigningKey)
  readonly issuerKey?: SigningKey;

  @Setting('OUTLAY_PLAIN_TERMS', 'With `false`, only mandates that an added issuer signed are taken')
  @IsTrueOrFalse()
  readonly plainTerms: boolean = true;

  @Setting('OUTLAY_APPROVAL_SECONDS', 'How long the executor may take to start an approved payment')
  @IsWholeNumber(1, 86_400)
  readonly approvalSeconds: number = 900;

  @Setting('OUTLAY_HOLD_SECONDS', 'How long a hold waits for an approver')
  @IsWholeNumber(1, 30 * 86_400)
  readonly holdSeconds: number = 86_400;

  @Setting(
    'OUTLAY_PAYOUT_FEE_PERCENT',
    "A payout reserves this share of its amount for PayPal's fee, or the minimum if that is more",
  )
  @Satisfies(
    (text) => /^\d{1,2}(\.\d{1,2})?$/.test(text),
    'must be a number below 100, with at most two decimals',
  )
  readonly payoutFeePercent: string = '2';

  @Setting('OUTLAY_PAYOUT_FEE_MINIMUM', "In the payout's currency, and rounded up to its smallest unit")
  @Satisfies((text) => /^\d{1,9}(\.\d{1,2})?$/.test(text), 'must be an amount, such as 0.25')
  readonly payoutFeeMinimum: string = '0.25';

  @SeparateDuties()
  readonly separateDuties: boolean = false;

  @OptionalSetting(
    'OUTLAY_TEXT_RETENTION_DAYS',
    'After this, reasoning, evidence and documents are erased, on the record; by default they are kept',
  )
  @IsWholeNumber(1, 36_500)
  readonly textRetentionDays?: number;
}
