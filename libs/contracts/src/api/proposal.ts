import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { Amount, Instant, PAYMENT_ID_IN_TEXT } from '../values.js';

const Name = z.string().max(LIMITS.nameChars);

export const Evidence = z.strictObject({
  source: z.string().max(2_000).describe('Where the text was read: a URL or a file name.'),
  text: z.string().describe('The text as it was read.'),
});
export type Evidence = z.infer<typeof Evidence>;

/** One object and no union, so that an error names its field and every MCP host takes the schema. */
export const EvidenceItem = Evidence.partial()
  .extend({
    documentId: Name.optional().describe('In place of source and text: a file that you have added.'),
  })
  .superRefine((item, context) => {
    const isDocument = item.documentId !== undefined;
    const message = isDocument ? 'cannot go with documentId; send it as an item of its own' : 'is required';
    for (const field of ['source', 'text'] as const)
      if (isDocument === (item[field] !== undefined))
        context.addIssue({ code: 'custom', path: [field], message });
  });
export type EvidenceItem = z.infer<typeof EvidenceItem>;

export const isQuoted = (item: EvidenceItem): item is Evidence => item.documentId === undefined;
export const documentIdsIn = (evidence: readonly EvidenceItem[] = []): string[] => [
  ...new Set(evidence.flatMap(({ documentId }) => documentId ?? [])),
];

const METADATA_KEY = new RegExp(
  `^[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}_. -]{0,${LIMITS.metadataKeyChars - 1}}$`,
  'u',
);

/** The keys are checked as they were sent, because a record would drop a key named `__proto__` without a word. */
const Metadata = z.preprocess(
  (value, context) => {
    const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
    if (keys.length > LIMITS.metadataKeys) context.addIssue(`must have at most ${LIMITS.metadataKeys} keys`);
    else if (!keys.every((key) => METADATA_KEY.test(key)))
      context.addIssue(
        `must have keys of at most ${LIMITS.metadataKeyChars} letters, digits, spaces, "_", "." or "-", which begin with a letter or a digit`,
      );
    return value;
  },
  z.record(z.string(), Name),
);

/** Its pattern is not published, since Python's clients refuse a schema with `\p`. */
const Memo = z
  .string()
  .max(LIMITS.memoChars)
  .refine(
    (memo) => /\S/.test(memo) && !/[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/u.test(memo),
    'must be one line of visible text',
  )
  .refine(
    (memo) => !PAYMENT_ID_IN_TEXT.test(memo),
    "must not hold a payment's id, which Outlay adds by itself",
  );

const PAY_AT = 'must be a day such as "2027-03-01", or a time with a zone such as "2027-03-01T09:00:00Z"';
const isTime = (text: string): boolean =>
  Instant.safeParse(text).success || z.iso.date().safeParse(text).success;
export const PayAt = z.string({ error: PAY_AT }).refine(isTime, PAY_AT);
const PayAtOrDue = z
  .string({ error: PAY_AT })
  .refine((text) => text === 'due' || isTime(text), `${PAY_AT}, or "due"`);

/** Payee, audience and intent may be absent: that is a denial on the record, not a malformed request. */
export const Proposal = z.strictObject({
  mandateId: Name.describe("The mandate or task to pay under: its id, or a mandate's name."),
  amount: Amount.describe('A decimal string in major units, such as "6.40".'),
  currency: Name.describe('An ISO 4217 code, such as "EUR".'),
  payee: Name.optional().describe('The id of a payee that the mandate allows; never an account.'),
  audience: Name.optional().describe("Who the payment is for: one of the mandate's audiences."),
  intent: Name.optional().describe("Why it is made: one of the mandate's intents."),
  reasoning: z.string().max(LIMITS.reasoningChars).optional().describe('Why this payment is right.'),
  evidence: z
    .array(EvidenceItem)
    .max(LIMITS.evidenceItems)
    .optional()
    .describe('What was read that led to it.'),
  invoice: Name.regex(/\S/, { error: 'must not be blank' })
    .optional()
    .describe("The payee's invoice number, if there is one. One invoice is paid once."),
  invoiceTotal: Amount.optional().describe(
    'To pay an invoice in instalments: all that it asks for. An e-invoice states its own.',
  ),
  repeats: Name.optional().describe(
    'The id of a recent payment of this amount to this payee, to say that this is another and no retry.',
  ),
  memo: Memo.optional().describe('One line that the payee sees, if the mandate has allowMemos.'),
  payAt: PayAtOrDue.optional().describe(
    'To pay later, within a year: a day such as "2027-03-01" in the mandate\'s zone, a time with a zone, or "due" for an e-invoice\'s due date.',
  ),
  captureId: Name.optional().describe('For a refund: the PayPal capture to refund.'),
  ap2: z.string().max(LIMITS.ap2Chars).optional().describe('The AP2 chain, if the mandate has requireAp2.'),
  ap2Checkout: Name.optional().describe("The digest of that chain's open checkout mandate."),
  metadata: Metadata.optional().describe(
    'Texts for the books, such as a cost code or a ticket. Kept in the ledger for good.',
  ),
});
export type Proposal = z.infer<typeof Proposal>;

/** A proposal without its free text, which events carry only as salted hashes. */
export const ProposalFacts = z.object(Proposal.omit({ reasoning: true, evidence: true, ap2: true }).shape);
export type ProposalFacts = z.infer<typeof ProposalFacts>;
