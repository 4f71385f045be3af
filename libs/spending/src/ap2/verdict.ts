import type { Ap2Record, Breach, ProposalFacts } from '#contracts';
import { formatAmount, parseCents } from '#money';
import type { IssuerKey } from '../signed-terms.js';
import { AP2_UNTRUSTED } from '../terms/require-ap2.js';
import type { Ap2Chain, ReadChain } from './chain.js';
import { boundsOf, centsOf, CLOCK_SKEW_MS, violationsIn, type OpenMandateUsage } from './constraints.js';
import { isSignedWith } from './sd-jwt.js';

export const AP2_REASONS = ['ap2_missing', 'ap2_invalid', 'ap2_replayed', 'ap2_constraint'] as const;

type Ap2Breach = Omit<Breach, 'rule' | 'mandateId'>;

/** What a proposal's chain comes to, before Outlay's own rules. */
export interface Ap2Verdict {
  readonly record: Ap2Record;
  readonly breaches: readonly Ap2Breach[];
}

export interface Ap2Context {
  readonly nowMs: number;
  readonly deployment: string;
  /** The keys of the issuers that the terms name. Undefined when the terms do not ask for AP2. */
  readonly issuers: readonly IssuerKey[] | undefined;
  readonly usage: OpenMandateUsage;
  readonly isRevoked: boolean;
  /** Whether a payment has been allowed or held under the closed mandate. */
  readonly isUsed: boolean;
}

type Paying = Pick<ProposalFacts, 'amount' | 'currency' | 'payee' | 'ap2Checkout'>;

const invalid = (problem: string): Ap2Breach => ({
  reason: 'ap2_invalid',
  message: `The AP2 chain ${problem}.`,
});

export const AP2_REVOKED: Ap2Breach = invalid('has an open mandate that was revoked');
export const AP2_EXPIRED: Ap2Breach = invalid('has expired');
const REPLAYED: Ap2Breach = {
  reason: 'ap2_replayed',
  message:
    'This closed AP2 mandate was used for an earlier payment. Look at that payment before you close another.',
};

export function judgeAp2(read: ReadChain, proposal: Paying, context: Ap2Context): Ap2Verdict {
  const { reference } = read;
  const refused = (error: string, breach: Ap2Breach): Ap2Verdict => ({
    record: { reference, error },
    breaches: [breach],
  });
  // Passing over it would let the agent believe that it had been checked.
  if (!context.issuers)
    return refused(
      'mandates_not_supported',
      invalid('cannot be checked, as the mandate has no requireAp2. Leave out ap2'),
    );
  if ('problem' in read) return refused('invalid_credential', invalid(read.problem));
  const { chain } = read;
  const issuer = context.issuers.find(({ publicKey }) => isSignedWith(chain.root, publicKey));
  if (!issuer) return refused('invalid_credential', AP2_UNTRUSTED);
  const ofCredential = credentialBreaches(chain, context);
  const violations = violationsIn(chain, { ...context, checkout: proposal.ap2Checkout });
  const breaches = [
    ...ofCredential,
    ...mismatches(chain, proposal),
    ...(context.isUsed ? [REPLAYED] : []),
    ...violations.map(({ isUnresolved, ...violation }) => ({ reason: 'ap2_constraint', ...violation })),
  ];
  const error = ofCredential[0]
    ? 'invalid_credential'
    : violations[0]?.isUnresolved
      ? 'unresolved_constraint'
      : breaches[0] && 'invalid_mandate';
  return { record: { reference, error, verified: verifiedOf(chain, issuer.name) }, breaches };
}

/** An expiry is given no leeway. */
function credentialBreaches({ layers }: Ap2Chain, { nowMs, deployment, isRevoked }: Ap2Context): Ap2Breach[] {
  const isEarly = layers.some(({ iat, nbf }) => 1_000 * Math.max(iat ?? 0, nbf ?? 0) > nowMs + CLOCK_SKEW_MS);
  const isForOther = layers.some(({ aud = deployment }) => ![aud].flat().includes(deployment));
  return [
    ...(isRevoked ? [AP2_REVOKED] : []),
    ...(isForOther ? [invalid(`must have this deployment's name, ${deployment}, as its aud`)] : []),
    ...(layers.some(({ exp }) => nowMs >= 1_000 * (exp ?? Infinity)) ? [AP2_EXPIRED] : []),
    ...(isEarly ? [invalid('is not valid yet')] : []),
  ];
}

function mismatches({ closed }: Ap2Chain, { amount, currency, payee }: Paying): Ap2Breach[] {
  const agrees = {
    amount: centsOf(closed.payment_amount) === parseCents(amount),
    currency: closed.payment_amount.currency === currency,
    payee: closed.payee.id === payee,
  };
  return Object.entries(agrees).flatMap(([field, isSame]) =>
    isSame ? [] : invalid(`is closed for another ${field} than the proposal's`),
  );
}

function verifiedOf(chain: Ap2Chain, issuer: string): Ap2Record['verified'] {
  const { openMandateId, closedMandateId, closed } = chain;
  const { budget, maxOccurrences, untilMs } = boundsOf(chain);
  return {
    issuer,
    openMandateId,
    closedMandateId,
    budget: budget === undefined ? undefined : formatAmount(budget, closed.payment_amount.currency),
    maxOccurrences,
    validUntil:
      untilMs === undefined
        ? undefined
        : new Date(Math.min(Math.max(0, untilMs), LAST_INSTANT_MS)).toISOString(),
  };
}

const LAST_INSTANT_MS = Date.UTC(9999, 11, 31);
