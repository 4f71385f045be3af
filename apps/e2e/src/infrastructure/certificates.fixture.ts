import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun, type TlsFiles } from '#testing';

export interface Certified extends TlsFiles {
  readonly certificateFile: string;
  readonly keyFile: string;
}

/** A new key and its certificate, which is an authority's unless an extension says otherwise. */
export async function certify(
  folder: string,
  name: string,
  issuer?: Certified,
  ...extensions: string[]
): Promise<Certified> {
  const [certificateFile, keyFile] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  await mustRun('openssl', [
    ...`req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name}`.split(' '),
    ...['-out', certificateFile, '-keyout', keyFile],
    ...(issuer ? ['-CA', issuer.certificateFile, '-CAkey', issuer.keyFile] : []),
    ...extensions.flatMap((extension) => ['-addext', extension]),
  ]);
  return {
    certificateFile,
    keyFile,
    certificate: readFileSync(certificateFile, 'utf8'),
    key: readFileSync(keyFile, 'utf8'),
  };
}

export const LEAF = 'basicConstraints=CA:FALSE';
export const forHosts = (...hosts: string[]): string =>
  `subjectAltName=${hosts.map((host) => `DNS:${host}`).join()}`;
