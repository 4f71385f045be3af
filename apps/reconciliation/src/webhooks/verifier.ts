import { X509Certificate, type KeyObject } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import { LRUCache } from 'lru-cache';
import type { Transmission } from '#contracts';
import type { PayPalConnection } from '#paypal-client';
import {
  certificateAddress,
  certificatesIn,
  isAnchored,
  isInDate,
  isPayPalsSigner,
  isSigned,
} from './certificate-check.js';

export const REFUSALS = ['certificate', 'signature', 'replay', 'body'] as const;
export type Refusal = (typeof REFUSALS)[number];

export interface VerifierOptions extends Pick<PayPalConnection, 'environment' | 'baseUrl'> {
  readonly webhookId: string;
  readonly authorities: readonly X509Certificate[];
  /** Undefined if there is nothing at that address. It throws if that cannot be found out. */
  readonly download: (url: string) => Promise<Buffer | undefined>;
  readonly now: () => number;
}

/** No key means that the certificate is not to be trusted. */
interface Signer {
  readonly trusted?: { readonly leaf: X509Certificate; readonly key: KeyObject };
}

const TRUSTED_MS = 3_600_000;
const DISTRUSTED_MS = 60_000;
/** Made-up certificate ids must not turn this service into a flood of requests to PayPal. */
const MAX_DOWNLOADS = 4;
const NEW_ADDRESSES_PER_MINUTE = 30;
const ISSUER_URL = /CA Issuers - URI:(http:\/\/cacerts\.digicert\.com\/[\w.-]+)$/m;

/** Checks deliveries offline, once it has their certificate. */
export class WebhookVerifier {
  private readonly signers = new LRUCache<string, Signer>({ max: 1_000 });
  /** Addresses that have held PayPal's certificate. A flood of others cannot keep these from being fetched again. */
  private readonly proven = new Set<string>();
  private minute = { startedAt: -Infinity, downloads: 0 };
  private readonly downloads = new Map<string, Promise<Signer>>();

  constructor(private readonly options: VerifierOptions) {}

  /** Why the delivery is refused, if it is. It throws when the check cannot be made. */
  async refusalOf(body: Buffer, transmission: Transmission): Promise<Refusal | undefined> {
    const trusted = await this.trustedAt(transmission.certificateUrl);
    if (!trusted) return 'certificate';
    return isSigned(body, transmission, this.options.webhookId, trusted.key) ? undefined : 'signature';
  }

  /** The certificate that a delivery names, if it is PayPal's and in date. */
  async trustedAt(url: string): Promise<Signer['trusted']> {
    const { environment, baseUrl, now } = this.options;
    const address = certificateAddress(url, environment, baseUrl);
    if (address === undefined) return undefined;
    const { trusted } = this.signers.get(address) ?? (await this.signerAt(address));
    return trusted && isInDate(trusted.leaf, now()) ? trusted : undefined;
  }

  private async signerAt(address: string): Promise<Signer> {
    const running = this.downloads.get(address);
    if (running) return running;
    if (!this.proven.has(address)) this.countDownload();
    const loading = this.load(address).finally(() => this.downloads.delete(address));
    this.downloads.set(address, loading);
    const signer = await loading;
    this.signers.set(address, signer, { ttl: signer.trusted ? TRUSTED_MS : DISTRUSTED_MS });
    if (signer.trusted) this.proven.add(address);
    return signer;
  }

  private countDownload(): void {
    const now = this.options.now();
    if (now - this.minute.startedAt >= 60_000) this.minute = { startedAt: now, downloads: 0 };
    if (this.downloads.size >= MAX_DOWNLOADS || this.minute.downloads >= NEW_ADDRESSES_PER_MINUTE)
      throw new Error('Too many certificates are being fetched');
    this.minute.downloads++;
  }

  private async load(address: string): Promise<Signer> {
    const { download, environment, now } = this.options;
    const [leaf, ...sent] = certificatesIn((await download(address))?.toString() ?? '');
    if (!leaf || !isPayPalsSigner(leaf, environment)) return {};
    const anchors = await this.anchors();
    const isTrusted =
      isAnchored(leaf, sent, anchors, now()) ||
      isAnchored(leaf, [...sent, ...(await this.issuerOf(leaf))], anchors, now());
    return isTrusted ? { trusted: { leaf, key: leaf.publicKey } } : {};
  }

  async anchors(): Promise<X509Certificate[]> {
    const { environment, baseUrl, authorities, download } = this.options;
    const pem =
      environment === 'simulator' ? await download(`${baseUrl}/_sim/ca.pem`) : rootCertificates.join('\n');
    return [...authorities, ...certificatesIn(pem?.toString() ?? '')];
  }

  /** PayPal's file may hold only the leaf. What comes over plain HTTP still has to lead to an anchor. */
  private async issuerOf(leaf: X509Certificate): Promise<X509Certificate[]> {
    const url = ISSUER_URL.exec(leaf.infoAccess ?? '')?.[1];
    const der = url === undefined ? undefined : await this.options.download(url);
    return der ? [new X509Certificate(der)] : [];
  }
}
