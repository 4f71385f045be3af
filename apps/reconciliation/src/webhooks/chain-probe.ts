import { X509Certificate } from 'node:crypto';
import { causeOf } from '#eventing';
import type { PayPalConnection } from '#paypal-client';
import { egress, readSettings, type Environment } from '#service';
import { ReconciliationSettings } from '../settings.js';
import { certificateAddress, isAnchored } from './certificate-check.js';
import { download, TIMEOUT_MS } from './download.js';
import { WebhookVerifier } from './verifier.js';

/** It issued the sandbox's certificate of 2026. Only a delivery tells which certificate PayPal signs with now. */
const KNOWN_ISSUER = 'http://cacerts.digicert.com/DigiCertEVRSACAG2.crt';

/** Fetches and checks what a delivery would need. It says what was found, or throws why deliveries would be refused. */
export async function probeCertificateChain(
  { environment, baseUrl }: PayPalConnection,
  settings: Environment,
  givenUrl: string | undefined,
): Promise<string> {
  const { webhookAuthorities: authorities = [] } = readSettings(ReconciliationSettings, settings, [
    'webhookAuthorities',
  ]);
  const get = (url: string): Promise<Buffer | undefined> =>
    download(url, environment !== 'simulator').catch((error: unknown) =>
      Promise.reject(new Error(`${url} cannot be fetched: ${causeOf(error)}`)),
    );
  const verifier = new WebhookVerifier({
    environment,
    baseUrl,
    authorities,
    webhookId: '',
    download: get,
    now: Date.now,
  });
  const url =
    givenUrl ??
    (environment === 'simulator' ? (await get(`${baseUrl}/_sim/certificate-url`))?.toString() : undefined);
  if (url !== undefined) {
    if (!certificateAddress(url, environment, baseUrl))
      throw new Error(`${url} is no address of a ${environment} certificate`);
    const leaf = (await verifier.trustedAt(url))?.leaf;
    if (!leaf)
      throw new Error(`${url} holds no certificate of PayPal's that is in date and leads to a trusted root`);
    return `It leads to a trusted root, and lasts until ${new Date(leaf.validTo).toISOString().slice(0, 10)}.`;
  }
  // Certificates are on another host than the API. Its answer does not matter, only that there is one.
  const host = baseUrl.replace('//api-m.', '//api.');
  await egress.request(`${host}/v1/notifications/certs/`, { signal: AbortSignal.timeout(TIMEOUT_MS) }).then(
    ({ body }) => body.dump(),
    (error: unknown) => Promise.reject(new Error(`${host} cannot be reached: ${causeOf(error)}`)),
  );
  const issuer = await get(KNOWN_ISSUER);
  if (!issuer || !isAnchored(new X509Certificate(issuer), [], await verifier.anchors(), Date.now()))
    throw new Error(`${KNOWN_ISSUER} holds no certificate that leads to a trusted root`);
  return "PayPal's last known issuer can be fetched, and leads to a trusted root. --certificate-url checks PayPal's own certificate.";
}
