import { z } from 'zod';
import { ACCESS_EVENTS } from '../v1/access.js';

const registered = ACCESS_EVENTS['outlay.receiver.registered.v1'];

export const RECEIVER_EVENTS = {
  /** `agents` narrows the kind `payment`. */
  'outlay.receiver.registered.v2': registered.extend({
    kinds: z.array(z.enum([...registered.shape.kinds.element.options, 'payment'])),
    agents: z.array(z.string()).optional(),
  }),
};
