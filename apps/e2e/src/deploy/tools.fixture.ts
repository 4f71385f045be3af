import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { findProgram, mustRun, PROJECT_ROOT } from '#testing';

export const CHART = join(PROJECT_ROOT, 'deploy/chart');
export const EXAMPLE_VALUES = join(PROJECT_ROOT, 'deploy/example-values.yaml');

export const programs = (...names) => Object.fromEntries(names.map((name) => [name, findProgram(name)]));

export async function renderChart(...args) {
  const text = await mustRun('helm', ['template', 'outlay', CHART, ...args]);
  return {
    text,
    objects: parseAllDocuments(text)
      .map((document) => document.toJS())
      .filter(Boolean),
  };
}

export function savedJson(folder, name, value) {
  writeFileSync(join(folder, name), JSON.stringify(value));
  return join(folder, name);
}

export async function selfSignedCertificate(folder) {
  const [keyFile, certificateFile] = [join(folder, 'tls.key'), join(folder, 'ca.crt')];
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'];
  await mustRun('openssl', [
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-days',
    '2',
    ...subject,
    '-keyout',
    keyFile,
    '-out',
    certificateFile,
  ]);
  return {
    keyFile,
    certificateFile,
    key: readFileSync(keyFile, 'utf8'),
    certificate: readFileSync(certificateFile, 'utf8'),
  };
}

export const STAGING_VALUES: string = join(PROJECT_ROOT, 'deploy/staging-values.yaml');
