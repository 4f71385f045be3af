import { verify, X509Certificate, type KeyObject } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { Transmission } from '#contracts';
import type { PayPalEnvironment } from '#paypal-client';

const SANDBOX_SIGNER = 'messageverificationcerts.sandbox.paypal.com';
const SIGNERS = {
  live: 'messageverificationcerts.paypal.com',
  sandbox: SANDBOX_SIGNER,
  simulator: SANDBOX_SIGNER,
};
const HOSTS = {
  live: ['api.paypal.com', 'api-m.paypal.com'],
  sandbox: ['api.sandbox.paypal.com', 'api-m.sandbox.paypal.com'],
};
const CERTIFICATE_URL = /^(https?):\/\/([^/?#\\]+)(\/v1\/notifications\/certs\/CERT-[\w-]{1,100})$/;
const MAX_CHAIN = 4;

/** Skips what is not a certificate. */
export function certificatesIn(pem: string): X509Certificate[] {
  return (pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).flatMap((block) => {
    try {
      return new X509Certificate(block);
    } catch {
      return [];
    }
  });
}

/**
 * Where to fetch the certificate that a delivery names, if that is a place of PayPal's. The simulator may call itself
 * by another name than ours for it, so only the path is taken from its deliveries.
 */
export function certificateAddress(
  url: string,
  environment: PayPalEnvironment,
  baseUrl: string,
): string | undefined {
  const [, scheme, host = '', path] = CERTIFICATE_URL.exec(url) ?? [];
  if (path === undefined) return undefined;
  if (environment === 'simulator') return baseUrl + path;
  return scheme === 'https' && HOSTS[environment].includes(host) ? url : undefined;
}

export function isInDate({ validFrom, validTo }: X509Certificate, now: number): boolean {
  return Date.parse(validFrom) <= now && now <= Date.parse(validTo);
}

export function isPayPalsSigner(leaf: X509Certificate, environment: PayPalEnvironment): boolean {
  return leaf.checkHost(SIGNERS[environment], { wildcards: false }) !== undefined;
}

export function isAnchored(
  leaf: X509Certificate,
  intermediates: readonly X509Certificate[],
  anchors: readonly X509Certificate[],
  now: number,
): boolean {
  let current: X509Certificate | undefined = leaf;
  for (let depth = 0; current && depth < MAX_CHAIN; depth++) {
    const child: X509Certificate = current;
    const isIssuer = (issuer: X509Certificate): boolean =>
      issuer.ca && isInDate(issuer, now) && child.checkIssued(issuer) && child.verify(issuer.publicKey);
    if (anchors.some(isIssuer)) return true;
    current = intermediates.find(isIssuer);
  }
  return false;
}

/** The algorithm is ours to fix, whatever the delivery says it is. */
export function isSigned(
  body: Buffer,
  { id, time, signature }: Transmission,
  webhookId: string,
  key: KeyObject,
): boolean {
  const text = [id, time, webhookId, crc32(body)].join('|');
  return (
    key.asymmetricKeyType === 'rsa' &&
    verify('sha256', Buffer.from(text), key, Buffer.from(signature, 'base64'))
  );
}
