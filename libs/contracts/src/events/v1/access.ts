import { z } from 'zod';
import { Actor, Instant, Role } from './values.js';

export const ACCESS_EVENTS = {
  'outlay.key.created.v1': z.object({
    keyId: z.string(),
    name: z.string(),
    role: Role,
    /** SHA-256 of 256 random bits: it lets the key table be rebuilt, and gives nothing to guess from. */
    keyHash: z.string(),
    taskId: z.string().optional(),
    /** For a task's key, the key that opened the task. It stops working when that one does. */
    parentKeyId: z.string().optional(),
    expiresAt: Instant.optional(),
    by: Actor,
  }),
  'outlay.key.expiry-set.v1': z.object({ keyId: z.string(), expiresAt: Instant, by: Actor }),
  'outlay.key.revoked.v1': z.object({ keyId: z.string(), by: Actor }),
  /** The URL's path and the signing secret are kept out of the event. */
  'outlay.receiver.registered.v1': z.object({
    receiverId: z.string(),
    name: z.string(),
    origin: z.string(),
    format: z.enum(['webhook', 'slack']),
    kinds: z.array(z.enum(['hold', 'budget', 'unknown_outcome', 'finding', 'ledger_fault'])),
    by: Actor,
  }),
  'outlay.receiver.removed.v1': z.object({ receiverId: z.string(), by: Actor }),
  /** A proposal that could not be read. Its content may be personal, so only its hash is kept. */
  'outlay.request.refused.v1': z.object({
    route: z.string(),
    bodyHash: z.string(),
    status: z.int(),
    by: Actor,
  }),
};
