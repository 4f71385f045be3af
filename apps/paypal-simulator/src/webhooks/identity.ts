import { createPrivateKey, generateKeyPair, randomBytes, type KeyObject } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';

const SUBJECT = 'messageverificationcerts.sandbox.paypal.com';
const AUTHORITY = 'Outlay PayPal simulator CA';
const TEN_YEARS_MS = 3650 * 86_400_000;

interface StoredIdentity {
  readonly id: string;
  readonly keyPem: string;
  readonly certificatePem: string;
  readonly authorityPem: string;
}

/** What webhooks are signed with. */
export interface Identity extends StoredIdentity {
  readonly key: KeyObject;
}

async function newKeyPem(): Promise<string> {
  const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
  return privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();
}

async function certify(
  name: string,
  keyPem: string,
  authorityKeyPem: string,
  extensions: object[],
): Promise<string> {
  const { default: forge } = await import('node-forge');
  const { n, e } = forge.pki.privateKeyFromPem(keyPem);
  const certificate = forge.pki.createCertificate();
  certificate.publicKey = forge.pki.setRsaPublicKey(n, e);
  certificate.serialNumber = `01${randomBytes(15).toString('hex')}`;
  // Wide enough for wherever a test sets the clock.
  certificate.validity.notBefore = new Date(Date.now() - TEN_YEARS_MS);
  certificate.validity.notAfter = new Date(Date.now() + TEN_YEARS_MS);
  certificate.setSubject([{ name: 'commonName', value: name }]);
  certificate.setIssuer([{ name: 'commonName', value: AUTHORITY }]);
  certificate.setExtensions(extensions);
  certificate.sign(forge.pki.privateKeyFromPem(authorityKeyPem), forge.md.sha256.create());
  return forge.pki.certificateToPem(certificate);
}

/** The authority's key is thrown away, so trusting its certificate trusts this one signer and no other. */
async function createIdentity(): Promise<StoredIdentity> {
  const [authorityKeyPem, keyPem] = await Promise.all([newKeyPem(), newKeyPem()]);
  return {
    id: `CERT-${[0, 1, 2].map(() => randomBytes(4).toString('hex')).join('-')}`,
    keyPem,
    authorityPem: await certify(AUTHORITY, authorityKeyPem, authorityKeyPem, [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ]),
    certificatePem: await certify(SUBJECT, keyPem, authorityKeyPem, [
      { name: 'basicConstraints', cA: false },
      { name: 'keyUsage', digitalSignature: true, critical: true },
      { name: 'subjectAltName', altNames: [{ type: 2, value: SUBJECT }] },
    ]),
  };
}

export async function loadIdentity(file: string | undefined): Promise<Identity> {
  const isStored = file !== undefined && existsSync(file);
  const stored = isStored
    ? (JSON.parse(readFileSync(file, 'utf8')) as StoredIdentity)
    : await createIdentity();
  if (file !== undefined && !isStored) {
    writeFileSync(`${file}.new`, JSON.stringify(stored), { mode: 0o600 });
    renameSync(`${file}.new`, file);
  }
  return { ...stored, key: createPrivateKey(stored.keyPem) };
}
