import { z } from 'zod';
import { Instant } from '../v1/values.js';

export const KEY_EVENTS = {
  /** Written by `mandate-policy` when it hears of a revocation. One revocation may take several of these. */
  'outlay.key.revocation-noted.v1': z.object({
    revokedKeyId: z.string(),
    revokedAt: Instant,
    /** Keys that ended with it: itself, and the keys of tasks that descend from it. */
    keyIds: z.array(z.string()),
  }),
};
