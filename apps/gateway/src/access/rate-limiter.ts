import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Caller } from '#contracts';
import { Problem, SETTINGS } from '#service';
import type { GatewaySettings } from '../settings.js';

const BURST_SECONDS = 2;

/** A token bucket for each key. An agent's task keys share one, since it can make as many as it likes. */
@Injectable()
export class RateLimiter {
  private readonly buckets = new LRUCache<string, { tokens: number; filledAt: number }>({ max: 50_000 });

  constructor(@Inject(SETTINGS) private readonly settings: GatewaySettings) {}

  /** A cost past the burst is taken from a full bucket, and leaves a debt. */
  take(caller: Caller, cost = 1): void {
    this.takeOf('requests', caller, this.settings.ratePerSecond, cost);
  }

  /** Each kind of thing has a bucket of its own. */
  takeOf(kind: string, { id, name, taskId }: Caller, rate: number, cost = 1): void {
    const keyId = `${kind} ${taskId === undefined ? id : `tasks of ${name}`}`;
    const now = performance.now();
    const { tokens: left = Infinity, filledAt = now } = this.buckets.get(keyId) ?? {};
    const tokens = Math.min(BURST_SECONDS * rate, left + ((now - filledAt) / 1_000) * rate);
    if (tokens < Math.min(cost, BURST_SECONDS * rate - 1))
      throw Problem.tooManyRequests(
        `This key may make ${rate} ${kind} a second. Wait, then send the same request again.`,
      );
    this.buckets.set(keyId, { tokens: tokens - cost, filledAt: now });
  }
}
