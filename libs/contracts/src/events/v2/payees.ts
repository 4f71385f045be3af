import { z } from 'zod';
import { Review } from '../v1/decision.js';
import { Actor } from '../v1/values.js';

const ofVersion = { payeeId: z.string(), version: z.int() };
const details = {
  ...ofVersion,
  name: z.string(),
  rail: z.enum(['payout', 'order']),
  account: z.string(),
  groups: z.array(z.string()),
  askedBy: Actor,
};

/** Each payee has its own stream. Their times are the database's, as is a decision's `listing.at`. */
export const PAYEE_EVENTS = {
  'outlay.payee.requested.v1': z.object({
    ...details,
    /** The account in force, where the request would change it. */
    replacesAccount: z.string().optional(),
    reasoningHash: z.string().optional(),
    evidenceHash: z.string().optional(),
    /** Its place, from 1, among requests that were made in one call. */
    batch: z.object({ nth: z.int(), of: z.int() }).optional(),
  }),
  /** This version takes the place of any other, and ends a suspension. */
  'outlay.payee.approved.v1': z.object({ ...details, review: Review }),
  'outlay.payee.rejected.v1': z.object({ ...ofVersion, review: Review }),
  /** It also ends an open request. */
  'outlay.payee.suspended.v1': z.object({ payeeId: z.string(), reason: z.string().optional(), by: Actor }),
  /** The reasoning and evidence of all its requests so far. */
  'outlay.payee.text-erased.v1': z.object({ ...ofVersion, reason: z.string().optional(), by: Actor }),
};
