import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { AsnConvert } from '@peculiar/asn1-schema';
import {
  GeneralName,
  GeneralSubtree,
  GeneralSubtrees,
  id_ce_nameConstraints,
  NameConstraints,
} from '@peculiar/asn1-x509';
import * as x509 from '@peculiar/x509';
import { PAYPAL_API_HOSTS } from '#contracts';
import { messageOf, UsageError } from '../failure.js';
import { readTextFile, writePrivateFile } from '../files.js';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const AUTHORITY = 'CN=Outlay PayPal proxy CA';
const DAY_MS = 86_400_000;
/** An agent reads its CA only as it starts, so a renewal would stop it. */
const VALID_DAYS = 3_650;

export interface Certificates {
  readonly identity: SecureContext;
  readonly authorityFile: string;
  /** The public roots too, for clients that take one file in place of their own. */
  readonly bundleFile: string;
}

const subtrees = (names: readonly Partial<GeneralName>[]): GeneralSubtrees =>
  new GeneralSubtrees(names.map((name) => new GeneralSubtree({ base: new GeneralName(name) })));

/** Names that are permitted say nothing of addresses, so those are all excluded. */
function onlyPayPal(): x509.Extension {
  const constraints = new NameConstraints({
    permittedSubtrees: subtrees(PAYPAL_API_HOSTS.map((dNSName) => ({ dNSName }))),
    excludedSubtrees: subtrees([{ iPAddress: '0.0.0.0/0' }, { iPAddress: '::/0' }]),
  });
  return new x509.Extension(id_ce_nameConstraints, true, AsnConvert.serialize(constraints));
}

/** The server's key, its certificate and then the CA's. The CA's key is thrown away, so it signs nothing else. */
async function createPem(): Promise<string> {
  const newKeys = () => webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const [authorityKeys, keys] = [await newKeys(), await newKeys()];
  const common = {
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + VALID_DAYS * DAY_MS),
    signingAlgorithm: ALGORITHM,
  };
  const authority = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    name: AUTHORITY,
    keys: authorityKeys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(authorityKeys.publicKey),
      onlyPayPal(),
    ],
  });
  const server = await x509.X509CertificateGenerator.create({
    ...common,
    subject: `CN=${PAYPAL_API_HOSTS[0]}`,
    issuer: AUTHORITY,
    publicKey: keys.publicKey,
    signingKey: authorityKeys.privateKey,
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(PAYPAL_API_HOSTS.map((value) => ({ type: 'dns', value }))),
      await x509.AuthorityKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return `${key}${server.toString()}\n${authority.toString()}\n`;
}

/** They are made once, so that a running agent still trusts a proxy that has restarted. */
export async function loadCertificates(folder: string): Promise<Certificates> {
  const [file, authorityFile, bundleFile] = ['server.pem', 'ca.pem', 'bundle.pem'].map((name) =>
    join(folder, name),
  ) as [string, string, string];
  // The agent may run as another user, and must read the CA.
  mkdirSync(folder, { recursive: true });
  if (!existsSync(file)) writePrivateFile(file, await createPem());
  const pem = readTextFile(file);
  let identity: SecureContext;
  try {
    identity = createSecureContext({ key: pem, cert: pem });
  } catch (error) {
    throw new UsageError(`${file} cannot be used: ${messageOf(error)}. Delete it, and a new one is made.`);
  }
  const authority = pem.slice(pem.lastIndexOf('-----BEGIN CERTIFICATE'));
  writeFileSync(authorityFile, authority);
  writeFileSync(bundleFile, [...rootCertificates, authority].join('\n'));
  return { identity, authorityFile, bundleFile };
}
