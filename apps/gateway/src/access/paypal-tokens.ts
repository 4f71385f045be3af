import { hkdfSync } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { CompactEncrypt, compactDecrypt } from 'jose';
import { LRUCache } from 'lru-cache';
import { LIMITS, type Proposal } from '#contracts';
import { SETTINGS } from '#service';
import type { GatewaySettings } from '../settings.js';
import { unauthenticated } from './key-verifier.js';

/** What a client id fixes for all of its program's proposals. */
export type PayPalClient = Required<Pick<Proposal, 'mandateId' | 'audience' | 'intent'>>;

export interface PayPalCredentials {
  readonly client: PayPalClient;
  /** An Outlay key, or a JWT. */
  readonly secret: string;
}

function readBasic(encoded: string): PayPalCredentials {
  const text = Buffer.from(encoded, 'base64').toString();
  // No key has a colon, though an audience may.
  const at = text.lastIndexOf(':');
  const parts = text.slice(0, Math.max(at, 0)).split('/');
  const isName = (part: string): boolean => /^\P{Cc}+$/u.test(part) && part.length <= LIMITS.nameChars;
  if (parts.length !== 3 || !parts.every(isName))
    throw unauthenticated('The client id must be MANDATE/AUDIENCE/INTENT, and the secret an Outlay key.');
  const [mandateId = '', audience = '', intent = ''] = parts.map((part) => part.replace(/%2F/gi, '/'));
  return { client: { mandateId, audience, intent }, secret: text.slice(at + 1).trim() };
}

/**
 * The PayPal front's tokens. Each holds its credentials, encrypted, and those are checked on every use. So any replica takes
 * it, it ends when its key does, and it opens nothing but the front.
 */
@Injectable()
export class PayPalTokens {
  private readonly key: Uint8Array;
  private readonly opened = new LRUCache<string, PayPalCredentials>({
    maxSize: 4 * 1024 * 1024,
    sizeCalculation: (_credentials, token) => token.length,
  });

  constructor(@Inject(SETTINGS) { signingKey }: GatewaySettings) {
    const secret = signingKey.privateKey.export({ type: 'pkcs8', format: 'der' });
    this.key = new Uint8Array(hkdfSync('sha256', secret, '', 'outlay paypal front token', 32));
  }

  seal(credentials: PayPalCredentials): Promise<string> {
    return new CompactEncrypt(Buffer.from(JSON.stringify(credentials)))
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .encrypt(this.key);
  }

  /** PayPal takes the client's id and secret in place of a token too. */
  async credentialsIn({ headers }: FastifyRequest): Promise<PayPalCredentials> {
    const [, scheme = '', given] = /^(Basic|Bearer) +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
    if (given === undefined)
      throw unauthenticated('Send the client id and the secret with Basic, or a token with Bearer.');
    return /basic/i.test(scheme) ? readBasic(given) : (this.opened.get(given) ?? this.open(given));
  }

  private async open(token: string): Promise<PayPalCredentials> {
    const { plaintext } = await compactDecrypt(token, this.key, { keyManagementAlgorithms: ['dir'] }).catch(
      () => {
        throw unauthenticated('This is not a token of this gateway. Get one from /v1/oauth2/token.');
      },
    );
    const credentials = JSON.parse(Buffer.from(plaintext).toString()) as PayPalCredentials;
    this.opened.set(token, credentials);
    return credentials;
  }
}
