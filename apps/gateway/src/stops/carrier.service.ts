import { Injectable } from '@nestjs/common';
import { INTERNAL_ROUTES, type StopPage, type StopsRead, type StopUpdate } from '#contracts';
import { parseMessage } from '#eventing';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { RevocationsService } from './revocations.service.js';

const CALL = { isPoll: true, repeatable: true, timeoutMs: 2_000 } as const;
const { stopsRead, stopPage, updateStops } = INTERNAL_ROUTES;

/** Takes the stream `deployment` from `mandate-policy` to the executor, which sends only while it has all of it. */
@Injectable()
export class CarrierService {
  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly revocations: RevocationsService,
  ) {}

  /**
   * True once the executor knows every stop that had committed when this was called. False if one of them is still in
   * the outbox, or if `signal` ended it.
   */
  async carry(signal: AbortSignal): Promise<boolean> {
    const { upstreams } = this;
    await this.revocations.tellAll({ isPoll: true });
    let read = await upstreams.ask<StopsRead>('payment-executor', stopsRead, CALL);
    while (!signal.aborted) {
      // The permit counts from `read.at`, so it must not cover a key that was revoked before then and is still untold.
      await this.revocations.tellAll({ isPoll: true });
      const { cursor } = read;
      const page = await upstreams.ask<StopPage>('mandate-policy', stopPage, { ...CALL, body: cursor });
      if (!page.isComplete && page.messages.length === 0) return false;
      const body: StopUpdate = { ...page, after: cursor, askedAt: read.at };
      read = await upstreams.ask<StopsRead>('payment-executor', updateStops, { ...CALL, body });
      // Another replica may have moved the cursor, and the executor then ignored this page.
      const last = page.messages.at(-1);
      const reached = last === undefined ? cursor.position : parseMessage(last).event.streamposition;
      if (page.isComplete && read.cursor.position >= reached) return true;
    }
    return false;
  }
}
