import { Controller } from '@nestjs/common';
import { INTERNAL_ROUTES, ROUTES, type Ap2ReceiptKey, type Jwks } from '#contracts';
import { Keyring } from '#eventing';
import { Route } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

@Controller()
export class ReceiptKeysController {
  private ap2Keys: readonly Ap2ReceiptKey[] = [];
  private asking: Promise<unknown> | undefined;

  constructor(
    private readonly keyring: Keyring,
    private readonly upstreams: UpstreamsService,
  ) {}

  @Route(ROUTES.keys.receiptKeys)
  async receiptKeys(): Promise<Jwks> {
    // Anyone may ask, so all share one call.
    await (this.asking ??= this.readAp2Keys().finally(() => (this.asking = undefined)));
    const keys = this.keyring.keys.filter(({ service }) => service === 'mandate-policy');
    return {
      keys: [
        ...keys.map(({ kty, crv, x, kid }) => ({ kty, crv, x, kid, alg: 'EdDSA', use: 'sig' })),
        ...this.ap2Keys.map((key) => ({ ...key, alg: 'ES256', use: 'sig' })),
      ],
    };
  }

  /** While `mandate-policy` is down, its last answer stands. */
  private async readAp2Keys(): Promise<void> {
    const answer = await this.upstreams
      .ask<{ keys: Ap2ReceiptKey[] }>('mandate-policy', INTERNAL_ROUTES.ap2Keys, { timeoutMs: 2_000 })
      .catch(() => undefined);
    this.ap2Keys = answer?.keys ?? this.ap2Keys;
  }
}
