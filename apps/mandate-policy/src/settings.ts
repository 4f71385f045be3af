import {
  asBoolean,
  asInteger,
  SEPARATE_DUTIES,
  setting,
  STORAGE_SETTINGS,
  type ServiceSettings,
} from '#service';
import { readSigningKey } from '#signing';

export const POLICY_SETTINGS = {
  ...STORAGE_SETTINGS,
  issuerKey: setting(
    'OUTLAY_ISSUER_KEY',
    "The deployment's own Ed25519 issuer key in PEM form, which signs an admin's plain terms",
    readSigningKey,
  ).optional(),
  plainTerms: setting(
    'OUTLAY_PLAIN_TERMS',
    'With `false`, only mandates that an added issuer signed are taken',
    asBoolean,
  ).default('true'),
  approvalSeconds: setting(
    'OUTLAY_APPROVAL_SECONDS',
    'How long the executor may take to start an approved payment',
    asInteger(1, 86_400),
  ).default('900'),
  holdSeconds: setting(
    'OUTLAY_HOLD_SECONDS',
    'How long a hold waits for an approver',
    asInteger(1, 30 * 86_400),
  ).default('86400'),
  separateDuties: SEPARATE_DUTIES,
  textRetentionDays: setting(
    'OUTLAY_TEXT_RETENTION_DAYS',
    'After this, reasoning and evidence are erased, on the record; by default they are kept',
    asInteger(1, 36_500),
  ).optional(),
};

export type PolicySettings = ServiceSettings<typeof POLICY_SETTINGS>;
