import { z } from 'zod';

export const ALERT_EVENTS = {
  'outlay.ledger.fault-found.v1': z.object({
    kind: z.string(),
    message: z.string(),
    /** The indexes of the records concerned, where the evidence names any. */
    first: z.int().optional(),
    last: z.int().optional(),
  }),
  /** Chained before the first record that this key signed, so that an export can be checked by itself. */
  'outlay.ledger.key-recorded.v1': z.object({
    service: z.enum(['gateway', 'mandate-policy', 'payment-executor', 'ledger', 'reconciliation']),
    publicKey: z.object({ kty: z.literal('OKP'), crv: z.literal('Ed25519'), x: z.string(), kid: z.string() }),
  }),
};
