import { z } from 'zod';
import { EXPECTED_KINDS, ExpectedLimits } from '../api/expected-payments.js';
import { RECONCILIATION_LIMITS, RECONCILIATION_VERDICTS } from '../api/reconciliation.js';
import { LIFTS } from '../api/stops.js';
import { Groups } from '../api/terms.js';
import { LIMITS } from '../limits.js';
import { Amount, ROLES } from '../values.js';
import { choice, dto, FROM, optionalInstant, optionalText, period, text, TO } from './fields.js';

// Small request bodies. The OpenAPI document knows each by the name that it is exported under.

const KEPT = 'Kept in the ledger for good.';

export const ReasonDto = dto({ reason: optionalText(LIMITS.noteChars).describe(KEPT) });
export const LiftDto = ReasonDto.extend({
  waiting: choice(LIFTS)
    .optional()
    .describe('What becomes of the approved payments that wait. They are released by default.'),
});
export const NoteDto = dto({ note: optionalText(LIMITS.noteChars).describe(KEPT) });
export const StrikeDto = NoteDto.extend({
  lines: z.array(z.int()).min(1).max(LIMITS.listItems).describe('The items to leave unpaid.'),
});
export const RunApprovalDto = NoteDto.extend({
  itemsHash: optionalText().describe(
    'The one that you reviewed. If the items have changed since, the answer is 409.',
  ),
  confirmShortfall: z
    .boolean()
    .optional()
    .describe("Approve it although PayPal's balance does not cover it."),
});
export const ExplanationDto = dto({ note: text(LIMITS.noteChars).describe(KEPT) });
export const WithdrawalDto = dto({ reason: text(LIMITS.noteChars).describe(KEPT) });
export const ExpiryDto = dto({ expiresAt: optionalInstant.describe('Now by default.') });
export const CloseDto = dto({
  timeZone: period.timeZone,
  from: text().describe(FROM),
  to: text().describe(TO),
  expectedVerdict: choice(RECONCILIATION_VERDICTS)
    .optional()
    .describe('The verdict that you saw. Needed to close a period again.'),
});

const ids = z.array(text()).min(1).max(RECONCILIATION_LIMITS.findingsAtOnce).describe('Of findings.');
export const AcceptanceDto = ExplanationDto.extend({
  ids,
  category: text().describe('Your own word for the books, such as "travel".'),
});
export const AcceptanceWithdrawalDto = ExplanationDto.extend({ ids });

export const ExpectedPaymentDto = dto({
  name: text(),
  counterparty: text(254)
    .optional()
    .describe("An e-mail address, an account id or a name, as PayPal's records show it."),
  kind: choice(EXPECTED_KINDS)
    .optional()
    .describe('In place of `counterparty`: refunds or withdrawals by staff.'),
  currency: text(),
  maxPerPayment: Amount,
  limits: ExpectedLimits.optional().describe('One without `period` or `rolling` is for its whole life.'),
  timeZone: period.timeZone,
  validFrom: text().describe(FROM),
  validUntil: text().describe(TO),
  reason: text(LIMITS.noteChars).describe(KEPT),
});
export const EndingDto = ReasonDto.extend({
  at: optionalInstant.describe('Now by default. What it covered from then on becomes a finding.'),
});

export const NewKeyDto = dto({
  name: text().describe('For an agent, the `agent` of its mandates; for a person, their name.'),
  role: choice(ROLES).optional().describe('Required unless `roles` is given.'),
  roles: z
    .array(choice(ROLES))
    .min(1)
    .max(ROLES.length)
    .optional()
    .describe('Added to `role`. `agent` stands alone.'),
  groups: Groups.optional().describe("A person's groups, which approval tiers name."),
  expiresAt: optionalInstant,
});

export const NewIssuerDto = dto({
  name: text().describe("Part of each mandate's id. Keep it when the issuer's key is rotated."),
  publicKey: z
    .unknown()
    .refine((key) => key !== undefined && key !== null, 'is required')
    .meta({
      oneOf: [{ type: 'string' }, { type: 'object' }],
      description: 'Ed25519 or P-256, as PEM or a JWK.',
    }),
});

export type ReasonBody = z.infer<typeof ReasonDto>;
export type LiftBody = z.infer<typeof LiftDto>;
export type NoteBody = z.infer<typeof NoteDto>;
