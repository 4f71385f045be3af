import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { transmissionOf } from '#contracts';
import forge from 'node-forge';
import { describeWith, sharedData } from '#testing';
import { certificateAddress, isInDate, isPayPalsSigner, isSigned } from './certificate-check.js';
import { readDelivery } from './delivery.js';
import { WebhookVerifier, type VerifierOptions } from './verifier.js';

const SIGNED = sharedData('paypal-webhooks');

// PayPal's certificate comes without its issuer, so these show every step but the chain.
describeWith({ "PayPal's signed webhooks": SIGNED })('the deliveries that PayPal signed', () => {
  it('verify, all eight, and not with one more byte or for another webhook', () => {
    const leaf = new X509Certificate(readFileSync(join(SIGNED, 'signing-cert.pem')));
    const names = readdirSync(SIGNED).filter((name) => name.endsWith('.body'));
    expect(names).toHaveLength(8);
    expect([isPayPalsSigner(leaf, 'live'), isPayPalsSigner(leaf, 'sandbox')]).toEqual([true, false]);
    for (const name of names) {
      const body = readFileSync(join(SIGNED, name));
      const { headers } = JSON.parse(readFileSync(join(SIGNED, name.replace('.body', '.meta.json')), 'utf8'));
      const transmission = transmissionOf(headers);
      expect(certificateAddress(transmission.certificateUrl, 'live', '')).toBe(transmission.certificateUrl);
      expect(isInDate(leaf, Date.parse(transmission.time))).toBe(true);
      expect(isSigned(body, transmission, 'WEBHOOK_ID', leaf.publicKey)).toBe(true);
      expect(isSigned(Buffer.from(`${body} `), transmission, 'WEBHOOK_ID', leaf.publicKey)).toBe(false);
      expect(isSigned(body, transmission, 'ANOTHER', leaf.publicKey)).toBe(false);
      expect(readDelivery(body, transmission.time)?.eventType).toBe(
        name.replace('.body', '').replaceAll('-', '.').toUpperCase(),
      );
    }
  });
});

describe('the verifier', () => {
  const NAME = 'messageverificationcerts.paypal.com';
  const ADDRESS = 'https://api.paypal.com/v1/notifications/certs/CERT-1';
  const BODY = Buffer.from('{"id":"WH-1"}');
  const newParty = (name: string) => ({
    name,
    pem: generateKeyPairSync('rsa', { modulusLength: 1024 })
      .privateKey.export({ type: 'pkcs1', format: 'pem' })
      .toString(),
  });
  const [root, middle, signer] = ['Root', 'Middle', NAME].map(newParty);

  function certify(
    subject: typeof root,
    issuer: typeof root,
    { cA = false, until = '2027-01-01' } = {},
  ): string {
    const { n, e } = forge.pki.privateKeyFromPem(subject.pem);
    const certificate = forge.pki.createCertificate();
    certificate.publicKey = forge.pki.setRsaPublicKey(n, e);
    certificate.serialNumber = '01';
    Object.assign(certificate.validity, { notBefore: new Date('2025-01-01'), notAfter: new Date(until) });
    certificate.setSubject([{ name: 'commonName', value: subject.name }]);
    certificate.setIssuer([{ name: 'commonName', value: issuer.name }]);
    certificate.setExtensions([{ name: 'basicConstraints', cA }]);
    certificate.sign(forge.pki.privateKeyFromPem(issuer.pem), forge.md.sha256.create());
    return forge.pki.certificateToPem(certificate);
  }

  const [leaf, intermediate] = [certify(signer, middle), certify(middle, root, { cA: true })];
  const signature = sign('sha256', Buffer.from(`id|time|OURS|${crc32(BODY)}`), signer.pem).toString('base64');
  const transmission = { id: 'id', time: 'time', signature, certificateUrl: ADDRESS };
  const verifierWith = (download: VerifierOptions['download']) =>
    new WebhookVerifier({
      environment: 'live',
      baseUrl: '',
      webhookId: 'OURS',
      authorities: [new X509Certificate(certify(root, root, { cA: true }))],
      download,
      now: () => Date.parse('2026-06-01'),
    });

  /** Serves this file, and notes what was asked for. */
  function serving(pem: string): { verifier: WebhookVerifier; asked: string[] } {
    const asked: string[] = [];
    const verifier = verifierWith(async (url) => {
      asked.push(url);
      return Buffer.from(pem);
    });
    return { verifier, asked };
  }

  it('follows the chain to an anchor, and fetches a certificate once', async () => {
    const { verifier, asked } = serving(leaf + intermediate);
    expect(await Promise.all([1, 2].map(() => verifier.refusalOf(BODY, transmission)))).toEqual([
      undefined,
      undefined,
    ]);
    expect(await verifier.refusalOf(Buffer.from('{}'), transmission)).toBe('signature');
    expect(asked).toEqual([ADDRESS]);
  });

  it.each([
    ['has expired', certify(signer, middle, { until: '2026-01-01' }) + intermediate],
    ['has another name', certify({ ...signer, name: 'shop.example.com' }, middle) + intermediate],
    ['signed itself', certify(signer, signer, { cA: true })],
    ['only names its issuer', certify(signer, { ...signer, name: 'Middle' }) + intermediate],
    ['has an issuer that is no authority', leaf + certify(middle, root)],
    ['has an issuer that has expired', leaf + certify(middle, root, { cA: true, until: '2026-01-01' })],
  ])('refuses a certificate that %s', async (_flaw, pem) => {
    expect(await serving(pem).verifier.refusalOf(BODY, transmission)).toBe('certificate');
  });

  it.each([
    ADDRESS.replace('https', 'http'),
    ADDRESS.replace('.com', '.com.example'),
    ADDRESS.replace('.com', '.com:8443'),
    ADDRESS.replace('.com', '.com@shop.example'),
    ADDRESS.replace('api.', 'api.sandbox.'),
    `${ADDRESS}?x=1`,
  ])('fetches nothing from %s', async (certificateUrl) => {
    const { verifier, asked } = serving(leaf + intermediate);
    expect([await verifier.refusalOf(BODY, { ...transmission, certificateUrl }), asked]).toEqual([
      'certificate',
      [],
    ]);
  });

  it("fetches 30 new addresses a minute, and still takes PayPal's own deliveries", async () => {
    const asked = [];
    const verifier = verifierWith(async (url) => {
      asked.push(url);
      return url === ADDRESS ? Buffer.from(leaf + intermediate) : undefined;
    });
    await verifier.refusalOf(BODY, transmission);
    for (let nth = 0; nth < 100; nth++)
      await verifier.refusalOf(BODY, { ...transmission, certificateUrl: `${ADDRESS}${nth}` }).catch(String);
    expect(asked).toHaveLength(30);
    expect(await verifier.refusalOf(BODY, transmission)).toBeUndefined();
  });

  it('gives no answer while the certificate cannot be fetched, and tries again', async () => {
    let calls = 0;
    const verifier = verifierWith(async () => {
      if (++calls === 1) throw new Error('Timed out');
      return Buffer.from(leaf + intermediate);
    });
    await expect(verifier.refusalOf(BODY, transmission)).rejects.toThrow('Timed out');
    expect(await verifier.refusalOf(BODY, transmission)).toBeUndefined();
  });
});
