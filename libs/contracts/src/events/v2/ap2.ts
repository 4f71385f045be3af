import { z } from 'zod';
import { Actor, Amount, Instant } from '../v1/values.js';

/** What a decision keeps of an AP2 chain. The chain itself is erasable text. */
export const Ap2Record = z.object({
  /** Salted, like the hashes of the other texts.  */
  chainHash: z.string().optional(),
  /** What AP2's receipt calls the closed mandate. */
  reference: z.string(),
  /** AP2's code for what is wrong with the chain. */
  error: z.string().optional(),
  /** Once the signatures hold. */
  verified: z
    .object({
      issuer: z.string(),
      openMandateId: z.string(),
      closedMandateId: z.string(),
      budget: Amount.optional(),
      maxOccurrences: z.int().optional(),
      validUntil: Instant.optional(),
    })
    .optional(),
});

export const AP2_EVENTS = {
  'outlay.ap2.revoked.v1': z.object({ openMandateId: z.string(), reason: z.string().optional(), by: Actor }),
  /** Before the first receipt that this key signs, so that it stays published after a rotation. */
  'outlay.ap2.key-recorded.v1': z.object({
    publicKey: z.object({
      kty: z.literal('EC'),
      crv: z.literal('P-256'),
      x: z.string(),
      y: z.string(),
      kid: z.string(),
    }),
  }),
};
