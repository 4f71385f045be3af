import type { Terms } from '#contracts';
import type { RuleBreach } from '../context.js';
import type { Term } from './term.js';

const MISSING: RuleBreach = {
  reason: 'ap2_missing',
  message: 'The mandate requires an AP2 mandate for each payment. Send its chain as ap2.',
};
export const AP2_UNTRUSTED: RuleBreach = {
  reason: 'ap2_invalid',
  message: 'The AP2 chain is not signed with ES256 by an issuer that the mandate names.',
};

export const describeAp2Term = ({ requireAp2 }: Terms): string | undefined =>
  requireAp2 && `Required, from ${requireAp2.issuers.join(' or ')}`;

export const requireAp2 = {
  judge: {
    mandate({ terms: { requireAp2 } }, _proposal, { ap2: verdict }) {
      if (!verdict) return requireAp2 ? [MISSING] : [];
      const issuer = verdict.record.verified?.issuer;
      const isNamed = issuer === undefined || (requireAp2?.issuers.includes(issuer) ?? true);
      return isNamed ? [...verdict.breaches] : [AP2_UNTRUSTED];
    },
  },
  words: ['AP2 mandate', describeAp2Term],
} satisfies Term;
