import { z } from 'zod';
import { FINDING_EVENTS } from '../v1/findings.js';
import { Actor } from '../v1/values.js';

export const WITHDRAWAL_EVENTS = {
  /** Opens a finding as `outlay.finding.opened.v1` does, whose kinds do not include this one. */
  'outlay.finding.withdrawal-opened.v1': FINDING_EVENTS['outlay.finding.opened.v1'].extend({
    kind: z.literal('withdrawal'),
  }),
};

export const TYPE_EVENTS = {
  /** A person's word on a type name that statements use and Outlay does not know. A later one takes its place. */
  'outlay.statement.type-classed.v1': z.object({
    name: z.string(),
    kind: z.enum([
      'payment',
      'withdrawal',
      'fee',
      'conversion',
      'funding',
      'reversal',
      'hold',
      'memo',
      'unknown',
    ]),
    note: z.string(),
    by: Actor,
  }),
};
