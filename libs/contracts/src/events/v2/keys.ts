import { z } from 'zod';
import { ACCESS_EVENTS } from '../v1/access.js';
import { Role } from '../v1/values.js';

export const KEY_EVENTS = {
  /** `roles` holds them all, `role` first, and is set only where there are several. */
  'outlay.key.created.v2': ACCESS_EVENTS['outlay.key.created.v1'].extend({
    roles: z.array(Role).optional(),
    groups: z.array(z.string()).optional(),
  }),
};
