import { Ap2Receipt, OpenMandateUse, RevokedOpenMandate } from '../api/ap2.js';
import { ReasonDto } from './dtos.js';
import { ENDPOINTS } from './endpoints.js';
import { ADMIN, EVERYONE, READERS, routes } from './route.js';

export const ap2 = routes(ENDPOINTS.ap2, {
  receipt: {
    roles: EVERYONE,
    summary: "AP2's signed receipt for a payment, or for its refusal",
    description: '409 means that the payment has not ended yet, and 404 that it came with no AP2 chain.',
    replies: { 200: Ap2Receipt },
    forward: { to: 'mandate-policy' },
  },
  get: {
    roles: READERS,
    summary: 'Read what has been used of an open AP2 mandate',
    replies: { 200: OpenMandateUse },
    forward: { to: 'mandate-policy' },
  },
  revoke: {
    roles: ADMIN,
    summary: 'Revoke an open AP2 mandate, for good',
    description: 'Its holds and unsent payments end. It need not have been used yet.',
    body: ReasonDto,
    replies: { 200: RevokedOpenMandate },
  },
});
