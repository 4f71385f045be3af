import { Controller } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { INTERNAL_ROUTES, ROUTES, type Ap2ReceiptKey, type Jwks } from '#contracts';
import { Keyring } from '#eventing';
import { Route } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

@Controller()
export class ReceiptKeysController {
  /** Anyone may ask, so `mandate-policy` is asked at most once a second. While it is down, its last answer stands. */
  private readonly ap2Keys = new LRUCache<'keys', Ap2ReceiptKey[]>({
    max: 1,
    ttl: 1_000,
    fetchMethod: (_name, stale = []) =>
      this.upstreams
        .call<{ keys: Ap2ReceiptKey[] }>('mandate-policy', {
          method: 'GET',
          path: INTERNAL_ROUTES.ap2Keys.path,
          timeoutMs: 2_000,
        })
        .then(
          ({ keys }) => keys,
          () => stale,
        ),
  });

  constructor(
    private readonly keyring: Keyring,
    private readonly upstreams: UpstreamsService,
  ) {}

  @Route(ROUTES.keys.receiptKeys)
  async receiptKeys(): Promise<Jwks> {
    const keys = this.keyring.keys.filter(({ service }) => service === 'mandate-policy');
    const ap2Keys = (await this.ap2Keys.fetch('keys')) ?? [];
    return {
      keys: [
        ...keys.map(({ kty, crv, x, kid }) => ({ kty, crv, x, kid, alg: 'EdDSA', use: 'sig' })),
        ...ap2Keys.map((key) => ({ ...key, alg: 'ES256', use: 'sig' })),
      ],
    };
  }
}
