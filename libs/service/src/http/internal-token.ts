import { sourceOf, type ServiceName } from '#contracts';
import type { Keyring } from '#eventing';
import { fromCompactJws, signText, toCompactJws, type SigningKey } from '#signing';

const LIFETIME_MS = 5 * 60_000;
const RENEWAL_MS = 60_000;

/**
 * Short-lived tokens that the gateway signs for one service. A service holds no secret that would let it call another.
 * One whose clock is wrong still gets through: each side takes the kinder of its own and its database's.
 */
export class InternalTokenSource {
  private token = '';
  private renewAt = 0;

  constructor(
    private readonly audience: string,
    private readonly signingKey: SigningKey,
    private readonly now: () => number = Date.now,
  ) {}

  authorization(): string {
    const now = this.now();
    if (now >= this.renewAt) {
      const claims = { aud: this.audience, exp: Math.floor((now + LIFETIME_MS) / 1_000) };
      this.token = `Bearer ${toCompactJws(signText(JSON.stringify(claims), this.signingKey))}`;
      this.renewAt = now + RENEWAL_MS;
    }
    return this.token;
  }
}

const REMEMBERED_TOKENS = 1_000;

export class InternalTokenVerifier {
  private readonly expiries = new Map<string, number>();

  constructor(
    private readonly service: ServiceName,
    private readonly keyring: Keyring,
    private readonly now: () => number,
  ) {}

  accepts(authorization = ''): boolean {
    return (this.expiries.get(authorization) ?? this.verify(authorization)) > this.now();
  }

  private verify(authorization: string): number {
    const signed = fromCompactJws(authorization.slice('Bearer '.length));
    if (!signed || !this.keyring.isSignedBy('gateway', signed)) return 0;
    const { aud, exp } = JSON.parse(signed.text) as { aud?: string; exp: number };
    if (aud !== sourceOf(this.keyring.deployment, this.service)) return 0;
    if (this.expiries.size >= REMEMBERED_TOKENS) this.expiries.clear();
    this.expiries.set(authorization, exp * 1_000);
    return exp * 1_000;
  }
}
