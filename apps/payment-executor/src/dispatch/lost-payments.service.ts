import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { PAYMENT_ID, timeOfId } from '#contracts';
import { causeOf, Database, EventStore } from '#eventing';
import { PayPalClient, sentPaymentIn } from '#paypal-client';
import { deploymentMark, hasMark, Logger, SETTINGS } from '#service';
import { readStates } from '../executions/executions.repository.js';
import { halt } from '../executions/halts.repository.js';
import { lockSending, readRestores } from '../executions/payout-state.repository.js';
import { batchNumberOf } from '../rules/batch-ids.js';
import { INITIAL_STATE, isInDoubt, type ExecutionState } from '../rules/execution-state.js';
import type { ExecutorSettings } from '../settings.js';

const FRESH_MS = 30_000;
/** A list that is slow or down does not hold payments for longer than this. */
const PATIENCE_MS = 2_000;
const PAGES = 3;
/** For the lag of PayPal's list, and the difference between its clock and ours. */
const OVERLAP = `interval '5 minutes'`;

/** An attempt that was refused or put off explains nothing that PayPal lists. */
const mayBeAtPayPal = (state: ExecutionState): boolean =>
  isInDoubt(state) ||
  state.outcome?.resolution !== undefined ||
  Object.keys(state.outcome?.paypalIds ?? {}).length > 0;

/**
 * Looks in PayPal's list of events for payments of this deployment that the database never sent, and halts if there is one.
 * Batch numbers show lost payouts to the next payout at once. This shows every rail to every other, but only as PayPal lists them.
 */
@Injectable()
export class LostPaymentsService {
  /** The incarnation of the database on which a look last ended well. */
  comparedOn: string | undefined;
  private last: { incarnation: string; at: number; isDone: Promise<boolean> } | undefined;
  private readonly mark: string;

  constructor(
    @Inject(SETTINGS) settings: ExecutorSettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly paypal: PayPalClient,
    private readonly logger: Logger,
  ) {
    this.mark = deploymentMark(settings.deployment);
  }

  /** Call it before spending, and before freeing anything on a new incarnation. It looks again after a while, and whenever the database has restarted. False if the database failed. */
  async look(incarnation: string): Promise<boolean> {
    const isCompared = await this.latestLook(incarnation);
    if (isCompared) this.comparedOn = incarnation;
    return isCompared;
  }

  private latestLook(incarnation: string): Promise<boolean> {
    const at = performance.now();
    if (this.last?.incarnation === incarnation && at < this.last.at + FRESH_MS) return this.last.isDone;
    const compared = this.compare().then(
      () => true,
      (error: unknown) => {
        this.logger.warn(
          { cause: causeOf(error) },
          "PayPal's events could not be compared with the database",
        );
        this.last = undefined;
        return false;
      },
    );
    const isDone = Promise.race([compared, sleep(PATIENCE_MS, true, { ref: false })]);
    this.last = { incarnation, at, isDone };
    return isDone;
  }

  async compare(): Promise<void> {
    // What was sent before an admin lifted a halt has been accounted for by that.
    const [span] = await this.database.query<{ from: Date; to: Date }>(
      `SELECT greatest(listed_at - ${OVERLAP}, (SELECT max(resumed_at) + interval '1 second' FROM halts), now() - interval '29 days') AS from,
         now() + ${OVERLAP} AS to FROM payout_state`,
    );
    const references = await this.listed(span as { from: Date; to: Date });
    if (!references) return;
    const message = await this.database.transaction(async (tx) => {
      await lockSending(tx);
      const states = await readStates(tx, references);
      const { recoveredAt = 0, eventsLostAt = 0 } = await readRestores(tx);
      // A recovery that brought back every event has its approvals too, and presumes each of those sent.
      const isRecovered = (id: string): boolean => eventsLostAt < timeOfId(id) && timeOfId(id) <= recoveredAt;
      const lost = references.filter(
        (id) => !isRecovered(id) && !mayBeAtPayPal(states.get(id) ?? INITIAL_STATE),
      );
      await tx.query('UPDATE payout_state SET listed_at = now()');
      return lost[0] && halt(tx, this.eventStore, `PayPal has payment ${lost[0]} of this deployment`, lost);
    });
    if (message) this.logger.error({ reason: message }, 'Payments wait for a person');
  }

  /** The payments of this deployment among the first events of the span. Undefined if PayPal does not list them. */
  private async listed(span: { from: Date; to: Date }): Promise<string[] | undefined> {
    const references = new Set<string>();
    for (let page = 0, cursor: string | undefined; page < PAGES && (page === 0 || cursor); page++) {
      const reply = await this.paypal.listWebhookEvents({ ...span, cursor });
      if (reply.kind !== 'ok') {
        this.logger.warn(
          { detail: reply.detail },
          'PayPal did not list its events, so lost refunds and orders would go unnoticed',
        );
        return undefined;
      }
      for (const { reference, senderBatchId } of reply.value.items.flatMap(
        (event) => sentPaymentIn(event) ?? [],
      ))
        if (
          PAYMENT_ID.test(reference) &&
          hasMark(reference, this.mark) &&
          (senderBatchId === undefined || batchNumberOf(senderBatchId))
        )
          references.add(reference);
      cursor = reply.value.next ?? undefined;
    }
    return [...references];
  }
}
