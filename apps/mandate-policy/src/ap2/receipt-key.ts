import { createECDH, createPrivateKey, hkdfSync, type KeyObject } from 'node:crypto';
import type { Ap2ReceiptKey } from '#contracts';
import { issuerIdOf } from '#spending';

export interface ReceiptKey {
  readonly privateKey: KeyObject;
  readonly publicKey: Ap2ReceiptKey;
}

/** AP2 asks for ES256. Deriving that key from the service's own gives every replica the same one, and needs no second secret. */
export function deriveReceiptKey(signingKey: KeyObject): ReceiptKey {
  const seed = Buffer.from(signingKey.export({ format: 'jwk' }).d ?? '', 'base64url');
  const scalar = Buffer.from(hkdfSync('sha256', seed, '', 'outlay ap2 receipts', 32));
  // Below the order of the curve, whatever the seed.
  scalar[0] = (scalar[0] ?? 0) & 0x7f;
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(scalar);
  const point = curve.getPublicKey();
  const jwk = {
    kty: 'EC',
    crv: 'P-256',
    x: point.toString('base64url', 1, 33),
    y: point.toString('base64url', 33),
  } as const;
  return {
    privateKey: createPrivateKey({ format: 'jwk', key: { ...jwk, d: scalar.toString('base64url') } }),
    publicKey: { ...jwk, kid: issuerIdOf(jwk) },
  };
}
