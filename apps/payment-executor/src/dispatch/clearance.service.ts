import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Database, publicationOf, type OutboxPosition, type Sql } from '#eventing';
import { IS_STOPPED } from '../executions/payout-state.repository.js';
import { LostPaymentsService } from './lost-payments.service.js';

const POLL_MS = { first: 5, longest: 200 };
/** Time to fetch a token and open a connection. */
const USABLE_PERMIT_MS = 1_000;

/** Whether recorded attempts may be sent after all. Times are by this replica's own clock, which may be wrong. */
export type Clearance =
  | { readonly kind: 'unpublished' | 'withheld'; readonly detail: string }
  | { readonly kind: 'cleared'; readonly sendBy: number; readonly stopped: ReadonlySet<string> };

export const STOPPED = 'A stop came before the call was sent.';

interface Permit {
  readonly remainingMs: number;
  readonly isStopped: boolean;
  readonly stopped: string[];
}

/** Undefined on another incarnation of the database, which may not know every stop. */
async function readPermit(
  sql: Sql,
  incarnation: string,
  paymentIds: readonly string[],
): Promise<Permit | undefined> {
  const [permit] = await sql.query<Permit>(
    `SELECT (1000 * extract(epoch FROM permitted_until - clock_timestamp()))::float8 AS "remainingMs", ${IS_STOPPED} AS "isStopped",
       ARRAY(SELECT payment_id FROM directives WHERE payment_id = ANY($2)
         AND (directive -> 'ending' IS NOT NULL OR directive -> 'isWaiting' IS NOT NULL)) AS stopped
     FROM payout_state WHERE incarnation() = $1`,
    [incarnation, paymentIds],
  );
  return permit;
}

/** The last checks between recording attempts and sending them. */
@Injectable()
export class ClearanceService {
  constructor(
    private readonly database: Database,
    private readonly lostPayments: LostPaymentsService,
  ) {}

  async clear(outbox: OutboxPosition, paymentIds: readonly string[], sendBy: number): Promise<Clearance> {
    const [isPublished, isCompared] = await Promise.all([
      this.awaitPublication(outbox, sendBy),
      this.lostPayments.look(outbox.incarnation),
    ]);
    if (!isPublished)
      return {
        kind: 'unpublished',
        detail: 'The broker was not seen to have the attempt until it was too late to send.',
      };
    while (isCompared && Date.now() < sendBy) {
      const askedAt = Date.now();
      const permit = await readPermit(this.database, outbox.incarnation, paymentIds).catch(() => undefined);
      if (!permit) break;
      if (permit.isStopped) return { kind: 'withheld', detail: STOPPED };
      // Whoever makes a stop waits until this permit has run out, or the call has been answered.
      if (permit.remainingMs >= USABLE_PERMIT_MS)
        return {
          kind: 'cleared',
          sendBy: Math.min(sendBy, askedAt + permit.remainingMs),
          stopped: new Set(permit.stopped),
        };
      await sleep(POLL_MS.longest);
    }
    return {
      kind: 'withheld',
      detail: 'The executor could not rule out a stop until it was too late to send.',
    };
  }

  /** A database can forget an attempt in a failover. The broker then still has it, so the payment is not freed as never sent. */
  private async awaitPublication(outbox: OutboxPosition, sendBy: number): Promise<boolean> {
    for (let pauseMs = POLL_MS.first; Date.now() < sendBy; pauseMs *= 1.3) {
      await sleep(Math.min(pauseMs, POLL_MS.longest));
      const publication = await publicationOf(this.database, outbox).catch(() => 'queued');
      if (publication !== 'queued') return publication === 'published';
    }
    return false;
  }
}
