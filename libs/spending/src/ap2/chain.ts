import { z } from 'zod';
import { canonicalJson, sha256Hex } from '#signing';
import { ChainError, digestOf, hasWithheld, isSignedWith, readHop, WITHHELD, type Hop } from './sd-jwt.js';

/** Seconds since 1970, up to the year 9999. */
const Time = z.number().min(0).max(253_402_300_799).nullish();
const times = { iat: Time, nbf: Time, exp: Time };
const Audience = z.union([z.string(), z.array(z.string())]);
const Id = z.string().min(1);

const Root = z.looseObject({ ...times, aud: Audience.optional() });
const Binding = z.looseObject({
  ...times,
  iat: Time.unwrap().unwrap(),
  aud: Audience,
  nonce: Id,
  sd_hash: z.string().optional(),
  issuer_jwt_hash: z.string().optional(),
  cnf: z.never().optional(),
});
const OpenMandate = Root.extend({
  vct: z.literal('mandate.payment.open.1'),
  constraints: z.array(z.unknown()),
  cnf: z.object({ jwk: z.object({ kty: z.string(), crv: z.string(), x: z.string(), y: z.string() }) }),
});
const ClosedMandate = z.looseObject({
  ...times,
  vct: z.literal('mandate.payment.1'),
  transaction_id: Id,
  payee: z.looseObject({ id: Id }),
  payment_amount: z.looseObject({ amount: z.int(), currency: z.string() }),
  payment_instrument: z.looseObject({ id: z.string() }),
  pisp: z.record(z.string(), z.unknown()).nullish(),
  execution_date: z.string().nullish(),
  cnf: z.never().optional(),
});
export type OpenMandate = z.infer<typeof OpenMandate>;
export type ClosedMandate = z.infer<typeof ClosedMandate>;

/** A chain whose closed mandate is bound to the open one, and signed by the agent that it names. Its issuer is not checked yet. */
export interface Ap2Chain {
  readonly root: Hop;
  readonly open: OpenMandate;
  readonly closed: ClosedMandate;
  /** Each set of claims that can carry times and an audience. */
  readonly layers: readonly z.infer<typeof Root>[];
  readonly openMandateId: string;
  readonly closedMandateId: string;
}

export type ReadChain = { readonly reference: string } & (
  { readonly chain: Ap2Chain } | { readonly problem: string }
);

/** Of what its issuer signed, so neither another signature nor other disclosures make it a new mandate. */
export function openMandateIdOf(token: string): string {
  return `ap2-${sha256Hex(token.split('.', 2).join('.')).slice(0, 40)}`;
}

export function readChain(text: string): ReadChain {
  const hops = text.trim().split('~~');
  const reference = digestOf(hops.at(-1)?.split('~')[0] ?? '');
  try {
    const [first = '', last] = hops;
    if (hops.length !== 2 || !last?.endsWith('~'))
      throw new ChainError('must be an open and a closed mandate, joined by "~~" and ending in "~"');
    return { reference, chain: join(`${first}~`, last) };
  } catch (error) {
    if (error instanceof ChainError) return { reference, problem: error.message };
    throw error;
  }
}

function join(rootText: string, lastText: string): Ap2Chain {
  const [root, last] = [readHop(rootText), readHop(lastText)];
  const open = shaped(OpenMandate, contentOf(root), 'open mandate');
  if (last.header.typ !== 'kb+sd-jwt') throw new ChainError('must end in a JWT of the type kb+sd-jwt');
  if (!isSignedWith(last, open.cnf.jwk))
    throw new ChainError('has a closed mandate that the key in the open one has not signed with ES256');
  const binding = shaped(Binding, last.claims, 'last JWT');
  const { sd_hash: ofAll, issuer_jwt_hash: ofJwt } = binding;
  const isBound =
    ofAll === undefined ? ofJwt === digestOf(root.jwt) : ofJwt === undefined && ofAll === digestOf(rootText);
  if (!isBound)
    throw new ChainError(
      'has a closed mandate that is not bound to its open one by sd_hash or issuer_jwt_hash',
    );
  const closed = shaped(ClosedMandate, contentOf(last), 'closed mandate');
  // What is withheld could be an expiry or a preset field. Constraints are judged one by one.
  const rest = [{ ...root.claims, delegate_payload: null }, { ...open, constraints: null }, last.claims];
  if (hasWithheld(rest)) throw new ChainError('withholds a claim; send every disclosure');
  const openMandateId = openMandateIdOf(root.jwt);
  return {
    root,
    open,
    closed,
    layers: [shaped(Root, root.claims, 'first JWT'), open, binding, closed],
    openMandateId,
    // By its content, so that signing it again, with other salts too, makes no new mandate.
    closedMandateId: sha256Hex(
      canonicalJson([openMandateId, binding.nonce, { ...closed, iat: null, nbf: null, exp: null }]),
    ).slice(0, 40),
  };
}

function contentOf({ claims: { delegate_payload: payload } }: Hop): unknown {
  const disclosed = Array.isArray(payload) ? payload.filter((entry) => entry !== WITHHELD) : [];
  if (disclosed.length !== 1) throw new ChainError('must disclose one mandate in each delegate_payload');
  return disclosed[0];
}

function shaped<Shape>(schema: z.ZodType<Shape>, value: unknown, name: string): Shape {
  const { data, error } = schema.safeParse(value);
  if (error)
    throw new ChainError(
      `has a missing or wrong ${error.issues[0]?.path.join('.') || 'content'} in its ${name}`,
    );
  return data;
}
