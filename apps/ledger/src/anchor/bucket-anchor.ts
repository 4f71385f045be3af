import { hash } from 'node:crypto';
import { AwsClient } from 'aws4fetch';
import type { Anchor } from './anchor.js';

const TIMEOUT_MS = 30_000;

export interface BucketOptions {
  readonly url: URL;
  readonly region: string;
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
}

/** An S3-compatible bucket that honours conditional writes. */
export class BucketAnchor implements Anchor {
  private readonly client: AwsClient;
  private readonly base: string;

  constructor({ url, ...credentials }: BucketOptions) {
    this.client = new AwsClient({ ...credentials, service: 's3', retries: 0 });
    this.base = url.href.replace(/\/+$/, '');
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
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await this.client.fetch(`${this.base}/${name}`, {
      ...request,
      redirect: 'error',
      signal,
    });
    return { status: response.status, text: await response.text() };
  }
}

function errorCodeIn(xml: string): string | undefined {
  return /<Code>(\w+)<\/Code>/.exec(xml)?.[1];
}

function refusal(action: string, status: number, xml: string): Error {
  return new Error(`The anchor's bucket refused a ${action}: ${status} ${errorCodeIn(xml) ?? ''}`.trim());
}
