import { generateKeyPairSync, hash, randomUUID, sign, type JsonWebKey, type KeyObject } from 'node:crypto';

const encoded = (value: unknown): string => Buffer.from(JSON.stringify(value)).toString('base64url');
const digestOf = (text: string): string => hash('sha256', text, 'base64url');
const newPair = (): { publicKey: KeyObject; privateKey: KeyObject } =>
  generateKeyPairSync('ec', { namedCurve: 'P-256' });

/** A list's entry that stands behind a disclosure, and that disclosure. */
export function disclosable(value: unknown): { entry: object; disclosure: string } {
  const disclosure = encoded([randomUUID(), value]);
  return { entry: { '...': digestOf(disclosure) }, disclosure };
}

export interface HopChanges {
  readonly header?: object;
  readonly claims?: object;
  readonly content?: object;
  readonly disclosures?: readonly string[];
}

function hop(key: KeyObject, { header, claims, content, disclosures = [] }: HopChanges): string {
  const { entry, disclosure } = disclosable(content);
  const text = `${encoded({ alg: 'ES256', ...header })}.${encoded({ delegate_payload: [entry], _sd_alg: 'sha-256', ...claims })}`;
  const signature = sign('sha256', Buffer.from(text), { key, dsaEncoding: 'ieee-p1363' });
  return [`${text}.${signature.toString('base64url')}`, ...disclosures, disclosure, ''].join('~');
}

/** A user who signs open AP2 mandates, and the agent that closes them. It shares no code with the verifier. */
export class Ap2Wallet {
  private readonly user = newPair();
  private readonly agent = newPair();

  constructor(
    private readonly deployment: string,
    private readonly now: () => number = Date.now,
  ) {}

  get publicKey(): JsonWebKey {
    return this.user.publicKey.export({ format: 'jwk' });
  }

  open(constraints: readonly unknown[], changes: HopChanges = {}): string {
    const iat = Math.floor(this.now() / 1_000);
    const cnf = { jwk: this.agent.publicKey.export({ format: 'jwk' }) };
    return hop(this.user.privateKey, {
      ...changes,
      header: { typ: 'example+sd-jwt', kid: 'user', ...changes.header },
      content: {
        vct: 'mandate.payment.open.1',
        constraints,
        cnf,
        iat,
        exp: iat + 86_400,
        ...changes.content,
      },
    });
  }

  /** Gives the whole chain. */
  close(
    open: string,
    { amountMinor = 640, currency = 'EUR', payee = 'bookshop' } = {},
    changes: HopChanges = {},
  ): string {
    const binding = {
      iat: Math.floor(this.now() / 1_000),
      aud: this.deployment,
      nonce: randomUUID(),
      sd_hash: digestOf(open),
    };
    return `${open}~${hop(this.agent.privateKey, {
      ...changes,
      header: { typ: 'kb+sd-jwt', ...changes.header },
      claims: { ...binding, ...changes.claims },
      content: {
        vct: 'mandate.payment.1',
        transaction_id: 'checkout-1',
        payee: { id: payee, name: payee },
        payment_amount: { amount: amountMinor, currency },
        payment_instrument: { id: 'company', type: 'paypal' },
        ...changes.content,
      },
    })}`;
  }
}

const P256_ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n;

/** Anyone can turn an ECDSA signature into a second one that verifies too. This does it to a token's last JWT. */
export function withOtherSignature(token: string): string {
  return token.replace(/(?<=\.)[\w-]{86}(?=~[^.]*$)/, (spelled) => {
    const bytes = Buffer.from(spelled, 'base64url');
    bytes.write(
      (P256_ORDER - BigInt(`0x${bytes.toString('hex', 32)}`)).toString(16).padStart(64, '0'),
      32,
      'hex',
    );
    return bytes.toString('base64url');
  });
}
