import { verify } from 'node:crypto';
import type { CloudEvent, EventData, Jwks, ProposalFacts, Verdict } from '#contracts';

const VERDICT_OF = {
  'payment.approved': 'ALLOW',
  'payment.scheduled': 'ALLOW',
  'payment.held': 'HOLD',
  'payment.denied': 'DENY',
} as const;
type Decided = keyof typeof VERDICT_OF;

/** What a receipt proves. */
export interface SignedDecision {
  readonly paymentId: string;
  readonly verdict: Verdict;
  readonly proposal: ProposalFacts;
  /** The very event that the ledger chains, with the budgets at that instant and every breach. */
  readonly event: CloudEvent<`outlay.${Decided}.v${number}`, EventData<Decided>>;
}

export class ReceiptError extends Error {
  override readonly name = 'ReceiptError';
}

/** Checks a payment's receipt offline. Believe the fields that it returns, not those that came beside the receipt. */
export function verifyReceipt(receipt: string, { keys }: Jwks): SignedDecision {
  // By Node's own crypto, so that an agent's program needs no native module.
  const [, header = '', payload = '', signature = ''] = /^([\w-]+)\.([\w-]+)\.([\w-]+)$/.exec(receipt) ?? [];
  const signer = /^\{"alg":"EdDSA","kid":"([\w-]+)"\}$/.exec(
    Buffer.from(header, 'base64url').toString(),
  )?.[1];
  if (signer === undefined) throw new ReceiptError('This is not an Outlay receipt.');
  const key = keys.find(({ kid, kty }) => kid === signer && kty === 'OKP');
  if (!key)
    throw new ReceiptError('None of these keys signed the receipt. If a key was rotated, fetch them again.');
  const bytes = Buffer.from(signature, 'base64url');
  const isSigned = verify(
    null,
    Buffer.from(`${header}.${payload}`),
    { format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: key.x } },
    bytes,
  );
  if (!isSigned || bytes.toString('base64url') !== signature)
    throw new ReceiptError('The receipt was changed after it was signed.');
  const event = JSON.parse(Buffer.from(payload, 'base64url').toString()) as SignedDecision['event'];
  const name = /^outlay\.(.+)\.v\d+$/.exec(event.type)?.[1] ?? '';
  // The same key signs dry runs, and a dry run's ALLOW must not pass for a payment's.
  if (!Object.hasOwn(VERDICT_OF, name))
    throw new ReceiptError('This is signed, but it is not the decision on a payment.');
  return {
    paymentId: event.data.paymentId,
    verdict: VERDICT_OF[name as Decided],
    proposal: event.data.proposal,
    event,
  };
}
