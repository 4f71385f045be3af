import { hash } from 'node:crypto';
import { AwsClient } from 'aws4fetch';
import { egress } from '#service';
import type { Anchor } from './anchor.js';
import type { CredentialSource } from './credentials.js';

const TIMEOUT_MS = 30_000;

export interface BucketOptions {
  readonly url: URL;
  readonly region: string;
  readonly credentials: CredentialSource;
}

/** An S3-compatible bucket that honours conditional writes. */
export class BucketAnchor implements Anchor {
  private readonly base: string;

  constructor(private readonly options: BucketOptions) {
    this.base = options.url.href.replace(/\/+$/, '');
  }

  async read(name: string): Promise<string | undefined> {
    const { status, text } = await this.send(name, { method: 'GET' });
    if (status === 200) return text;
    // A missing bucket is a 404 too, and must not pass for an empty anchor.
    if (status === 404 && errorCodeIn(text) === 'NoSuchKey') return undefined;
    throw refusal('read', status, text);
  }

  async create(name: string, body: string): Promise<boolean> {
    // Buckets with Object Lock insist on the digest.
    const headers = {
      'if-none-match': '*',
      'content-md5': hash('md5', body, 'base64'),
      'content-type': 'application/json',
    };
    const { status, text } = await this.send(name, { method: 'PUT', headers, body });
    if (status !== 200 && status !== 412) throw refusal('write', status, text);
    return status === 200;
  }

  private async send(name: string, request: RequestInit): Promise<{ status: number; text: string }> {
    const { region, credentials } = this.options;
    const client = new AwsClient({ ...(await credentials()), region, service: 's3' });
    const signed = await client.sign(`${this.base}/${name}`, request);
    const response = await egress.fetch(signed, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    return { status: response.status, text: await response.text() };
  }
}

function errorCodeIn(xml: string): string | undefined {
  return /<Code>(\w+)<\/Code>/.exec(xml)?.[1];
}

function refusal(action: string, status: number, xml: string): Error {
  return new Error(`The anchor's bucket refused a ${action}: ${status} ${errorCodeIn(xml) ?? ''}`.trim());
}
