import { z } from 'zod';
import { Actor } from '../v1/values.js';
import { PAYEE_EVENTS as V1 } from '../v2/payees.js';

export const PAYEE_EVENTS = {
  /** Of the accounts that the payee's suspensions stopped, it frees only `account`. */
  'outlay.payee.approved.v2': V1['outlay.payee.approved.v1'].extend({
    joinedBy: z.array(Actor).optional(),
    /** Where its id or its name was paid at this time, apart from its own approved account. */
    otherAccounts: z.array(z.string()).optional(),
  }),
  /** It stops `account` under every id. Without one, that is the approved account, or else the last that was asked for. */
  'outlay.payee.suspended.v2': V1['outlay.payee.suspended.v1'].extend({ account: z.string().optional() }),
  /** Another caller asked for just what an agent's or a person's open request does. */
  'outlay.payee.request-joined.v1': z.object({ payeeId: z.string(), version: z.int(), by: Actor }),
};
