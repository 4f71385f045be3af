import { z } from 'zod';
import { AP2_EVENTS, Ap2Record as StoredRecord } from '../events/v2/ap2.js';
import { Amount, Instant } from '../values.js';
import { InFlight, StopReport } from './mandates.js';

export const OPEN_MANDATE_ID = /^ap2-[0-9a-f]{40}$/;

export const Ap2Record = StoredRecord;
export type Ap2Record = z.infer<typeof Ap2Record>;

export const Ap2ReceiptKey = AP2_EVENTS['outlay.ap2.key-recorded.v1'].shape.publicKey;
export type Ap2ReceiptKey = z.infer<typeof Ap2ReceiptKey>;

export const Ap2Receipt = z.object({
  receipt: z.string().describe("AP2's payment receipt: an ES256 JWT, whose key is in the JWKS."),
});
export type Ap2Receipt = z.infer<typeof Ap2Receipt>;

export const OpenMandateUse = InFlight.extend({
  id: z.string(),
  revokedAt: Instant.nullable(),
  used: z.array(z.object({ currency: z.string(), amount: Amount })).describe('Reserved plus spent.'),
  occurrences: z.int().describe('The payments that are reserved or paid.'),
});
export type OpenMandateUse = z.infer<typeof OpenMandateUse>;

export const RevokedOpenMandate = OpenMandateUse.extend(StopReport.shape);
export type RevokedOpenMandate = z.infer<typeof RevokedOpenMandate>;
