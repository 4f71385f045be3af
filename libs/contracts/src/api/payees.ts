import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { Actor, Instant, pageOf } from '../values.js';
import { StopReport } from './mandates.js';
import { Review } from './payments.js';
import { Evidence, Proposal } from './proposal.js';
import { Groups, Handle } from './terms.js';

export const PAYEE_STATUSES = ['pending', 'approved', 'rejected', 'suspended'] as const;
export type PayeeStatus = (typeof PAYEE_STATUSES)[number];

export const PayeeDetails = z.strictObject({
  id: Handle.describe('What agents call this payee.'),
  name: z.string().max(LIMITS.nameChars).regex(/\S/, { error: 'must not be blank' }),
  rail: z.enum(['payout', 'order']),
  account: z.string().max(127).describe('An e-mail address or PayPal id.'),
  groups: Groups.min(1).describe('Mandates allow payees by these, in `payeeGroups`.'),
});
export type PayeeDetails = z.infer<typeof PayeeDetails>;

export const PayeeRequest = PayeeDetails.extend({
  reasoning: Proposal.shape.reasoning.describe('Why this payee, or this change, is right.'),
  evidence: z.array(Evidence).max(LIMITS.evidenceItems).optional().describe('What was read that led to it.'),
});
export type PayeeRequest = z.infer<typeof PayeeRequest>;

export const PayeeVersion = z.object({
  ...PayeeDetails.omit({ id: true }).shape,
  groups: Groups.min(1).describe('An agent sees only those that its mandates name.'),
  version: z.int(),
  askedBy: Actor,
  askedAt: Instant,
  joinedBy: z.array(Actor).optional().describe('Others who asked for the same while it was open.'),
  review: Review.extend({ at: Instant }).optional(),
});
export type PayeeVersion = z.infer<typeof PayeeVersion>;

/** Another payee, of the directory or of a mandate in force, that a request resembles. */
export const PayeeMatch = z.object({
  id: z.string(),
  name: z.string(),
  account: z.string(),
  status: z.enum(['approved', 'suspended', 'pending', 'listed']),
  mandateId: z.string().optional().describe('For a listed payee: the mandate that lists it.'),
});
export type PayeeMatch = z.infer<typeof PayeeMatch>;

export const StillPaying = z.object({
  mandates: z
    .array(
      z.object({
        id: z.string(),
        name: z.string().nullable(),
        agent: z.string(),
        payee: z.string().describe('The id that it pays the account under.'),
        account: z.string(),
      }),
    )
    .describe('The newest 100. A mandate that pays under two ids is here twice.'),
  count: z.int(),
});
export type StillPaying = z.infer<typeof StillPaying>;

const stop = { by: Actor, at: Instant, reason: z.string().optional() };

export const StoppedAccount = z.object({ ...stop, account: z.string() });
export type StoppedAccount = z.infer<typeof StoppedAccount>;

/** An open request, or else the approved version, or else the last request. */
export const DirectoryPayee = z.object({
  id: z.string(),
  status: z.enum(PAYEE_STATUSES),
  ...PayeeVersion.shape,
  inForce: PayeeVersion.nullable().describe('The approved version. Money goes to no other account.'),
  changesAccount: z
    .boolean()
    .describe(
      "The open request's id or name is paid at another account: that of `inForce`, or one of `otherAccounts`.",
    ),
  otherAccounts: z
    .array(PayeeMatch)
    .describe("Up to 10 payees with the open request's id or name, and another account."),
  sameAccount: z.array(PayeeMatch).describe("Up to 10 other payees that have the open request's account."),
  rejectedBefore: PayeeVersion.extend({ id: z.string() })
    .nullable()
    .describe('The rejected request that the open one repeats, under this id or another.'),
  cautions: z.array(z.string()).describe('Why the open request needs a look of its own, in words.'),
  stillPaying: StillPaying.optional().describe(
    'The mandates that go on paying an old account once the request is approved. Lists and agents do not get it.',
  ),
  rejected: z.array(PayeeVersion).describe('Its last 10 rejected requests, newest first.'),
  suspension: z
    .object({
      ...stop,
      accounts: z.array(z.string()).describe('No mandate pays these, under any id.'),
    })
    .nullable(),
  stoppedAccounts: z
    .array(StoppedAccount)
    .describe(
      'Suspended before another account was approved. No mandate pays one until this payee is approved with it.',
    ),
  reasoning: z.string().optional().describe("The asker's. Lists leave it out."),
  evidence: z.array(Evidence).optional(),
});
export type DirectoryPayee = z.infer<typeof DirectoryPayee>;
export const DirectoryPayeePage = pageOf(DirectoryPayee);

export const SuspendedPayee = DirectoryPayee.extend(StopReport.shape);
export type SuspendedPayee = z.infer<typeof SuspendedPayee>;

export const PayeeImport = z.strictObject({ payees: z.array(PayeeDetails).min(1).max(LIMITS.listItems) });
export type PayeeImport = z.infer<typeof PayeeImport>;

export const PayeeApprovals = z.strictObject({
  ids: z.array(Handle).min(1).max(LIMITS.listItems),
  versions: z
    .array(z.int())
    .max(LIMITS.listItems)
    .optional()
    .describe(
      'The version of each that you looked at, in the same order. A request with `cautions` needs it.',
    ),
  routineOnly: z
    .boolean()
    .optional()
    .describe('Refuses requests with `cautions` even where `versions` names them.'),
  note: z.string().max(LIMITS.noteChars).optional(),
});
export type PayeeApprovals = z.infer<typeof PayeeApprovals>;

/** Each payee of a call succeeds or fails by itself. */
export const PayeeResults = z.object({
  items: z.array(
    z.object({
      id: z.string(),
      result: z.enum(['requested', 'change_requested', 'unchanged', 'approved', 'refused']),
      detail: z.string().optional(),
    }),
  ),
});
export type PayeeResults = z.infer<typeof PayeeResults>;
