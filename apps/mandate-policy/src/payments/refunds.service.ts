import { Injectable } from '@nestjs/common';
import { LIMITS, type Caller, type KnownRefunds } from '#contracts';
import { Database, readClockMs } from '#eventing';
import { mayRefund } from '#spending';
import { formatAmount } from '#money';
import { Problem } from '#service';
import { MandateQueryService } from '../mandates/mandate-query.service.js';

type Refund = KnownRefunds['refunds'][number];

@Injectable()
export class RefundsService {
  constructor(
    private readonly database: Database,
    private readonly mandates: MandateQueryService,
  ) {}

  /** Every agent's refunds are given, since one must know of another's not to repeat it. */
  async of(captureId: string, caller: Caller): Promise<KnownRefunds> {
    if (caller.role === 'agent' && !(await this.mayRefund(captureId, caller)))
      throw Problem.notFound('No mandate of this key that is in force may refund a capture with this id.');
    const rows = await this.database.query<
      Pick<Refund, 'id' | 'currency' | 'status'> & { cents: string; at: Date }
    >(
      `SELECT id, cents::text, currency, status, decided_at AS at FROM payments WHERE capture_id = $1 AND verdict <> 'DENY' ORDER BY id DESC`,
      [captureId],
    );
    return {
      refunds: rows.map(({ cents, at, ...refund }) => ({
        ...refund,
        amount: formatAmount(BigInt(cents), refund.currency),
        decidedAt: at.toISOString(),
      })),
    };
  }

  private async mayRefund(captureId: string, caller: Caller): Promise<boolean> {
    const { taskId } = caller;
    const mandates =
      taskId === undefined
        ? (
            await this.mandates.list(
              { kind: 'root', status: 'active', limit: String(LIMITS.pageItems) },
              caller,
            )
          ).items
        : [await this.mandates.get(taskId, caller)];
    const nowMs = await readClockMs(this.database);
    return mandates.some(
      (mandate) =>
        mandate.status === 'active' &&
        nowMs <= Date.parse(mandate.validUntil) &&
        mayRefund(mandate, captureId),
    );
  }
}
