import { z } from 'zod';

export const WITNESS_EVENTS = {
  /** An outage, and so no fault of the ledger. */
  'outlay.ledger.witness-failed.v1': z.object({ witness: z.string(), message: z.string() }),
};
