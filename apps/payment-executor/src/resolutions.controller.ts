import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, HttpCode, Param, Post } from '@nestjs/common';
import { z } from 'zod';
import { actorOf, parseWith, Resolution, type Actor, type Caller, type OutlayEvent } from '#contracts';
import { Database, Journal, Keyring } from '#eventing';
import { CallerOf, JsonBody, Problem, valid } from '#service';
import { APPROVED, approvalOf } from './approvals.js';
import { Observer } from './observer.js';
import { isInDoubt, type Approval, type Status } from './rules/progress.js';
import { resolve } from './rules/resolve.js';
import type { Turn } from './rules/turn.js';
import { takeTurns } from './store/executions.js';
import { enqueue, lockWork } from './store/work.js';

const Request = z.object({ approval: z.string(), resolution: Resolution });
const TRIES_WHILE_IN_FLIGHT = 20;
const IN_FLIGHT_PAUSE_MS = 100;

@Controller('internal/payments')
export class ResolutionsController {
  constructor(
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly keyring: Keyring,
    private readonly observer: Observer,
  ) {}

  /** The signed approval comes with the call, because the executor may never have received it. */
  @Post(':id/resolve')
  @HttpCode(200)
  async resolve(
    @Param('id') id: string,
    @JsonBody() body: unknown,
    @CallerOf() caller: Caller,
  ): Promise<{ status: Status }> {
    if (caller.role !== 'admin') throw new Problem(403, 'forbidden', 'Only an admin may resolve a payment.');
    const { approval: message, resolution } = valid(parseWith(Request, body));
    const approval = this.verified(message, id);
    for (let tries = 0; tries < TRIES_WHILE_IN_FLIGHT; tries++) {
      const turn = await this.record(approval, resolution, actorOf(caller));
      if (turn) {
        this.observer.committed([turn]);
        return { status: turn.status };
      }
      await sleep(IN_FLIGHT_PAUSE_MS);
    }
    throw Problem.conflict(
      'A call to PayPal for this payment is in flight. Send the same request again when it has ended.',
    );
  }

  private verified(message: string, paymentId: string): Approval {
    const opened = this.keyring.open(message, 'mandate-policy');
    if ('refused' in opened) throw Problem.invalid([{ field: 'approval', message: opened.refused }]);
    const approval =
      opened.event.type === APPROVED ? approvalOf(opened.event as OutlayEvent<typeof APPROVED>) : undefined;
    if (approval?.paymentId !== paymentId)
      throw Problem.invalid([{ field: 'approval', message: 'is not the approval of this payment' }]);
    return approval;
  }

  /** Undefined while an attempt is in flight: what the person saw at PayPal may be about to change. */
  private async record(approval: Approval, resolution: Resolution, by: Actor): Promise<Turn | undefined> {
    const { paymentId } = approval;
    const { turn, objection } = await this.database.transaction(async (tx) => {
      // The row is what keeps a replica from starting an attempt meanwhile. It also has a payment that PayPal still
      // holds followed to its end.
      await enqueue(tx, [approval]);
      const hold = (await lockWork(tx, [paymentId])).get(paymentId);
      return takeTurns(tx, this.journal, [approval], (turnOf) => {
        const turn = turnOf(approval);
        return hold?.isLeased && isInDoubt(turn.progress)
          ? {}
          : { turn, objection: resolve(turn, resolution, by) };
      });
    });
    if (objection) throw Problem.conflict(objection);
    return turn;
  }
}
