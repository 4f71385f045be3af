import { z } from 'zod';

export const ALERT_EVENTS = {
  'outlay.ledger.fault-found.v1': z.object({ kind: z.string(), message: z.string() }),
};
