import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import {
  INTERNAL_ROUTES,
  PERMIT_MS,
  type CoveredPayment,
  type RouteDefinition,
  type SentPayments,
  type StopDurability,
  type StopReport,
  type StopSubject,
} from '#contracts';
import { causeOf } from '#eventing';
import { Logger, problemFor } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { CarrierService } from './carrier.service.js';
import { confirmedReport, unconfirmedReport } from './stop-report.js';

const IDS_PER_CALL = 10_000;
const RETRY_MS = 100;
/** A large stop gets this much longer for each payment. */
const EXTRA_MS = 0.2;
const CALL = { repeatable: true, isPoll: true, timeoutMs: 3 * PERMIT_MS } as const;
const { coveredPayments, stopDurability, sentPayments } = INTERNAL_ROUTES;

/** What must be done first, for a stop that the gateway itself records. It gives the reason if it is not done yet. */
type Precondition = () => Promise<string | undefined>;

interface Circumstances {
  readonly precondition?: Precondition;
  /** About how many payments it covers. */
  readonly size?: number;
}

/** How far a confirmation has come. */
interface Progress {
  covered?: CoveredPayment[];
  doubt: string;
}

@Injectable()
export class ConfirmationService {
  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly carrier: CarrierService,
    private readonly logger: Logger,
  ) {}

  /**
   * Call it once the stop has committed. Nothing that it covers is sent after the answer: either the executor has
   * applied the stop, or the permit that it had before has run out.
   */
  async confirm(subject: StopSubject, { precondition, size = 0 }: Circumstances): Promise<StopReport> {
    const progress: Progress = { doubt: 'mandate-policy did not answer.' };
    const ending = new AbortController();
    const { signal } = ending;
    const late = async (): Promise<undefined> => {
      await sleep(PERMIT_MS, undefined, { signal });
      return sleep((progress.covered?.length ?? size) * EXTRA_MS, undefined, { signal });
    };
    const trying = async (): Promise<StopReport> => {
      for (;;) {
        const report = await this.attempt(subject, precondition, progress, signal).catch((error: unknown) => {
          if (problemFor(error).status === 500)
            this.logger.error({ cause: causeOf(error) }, 'A stop could not be confirmed');
          return undefined;
        });
        if (report) return report;
        await sleep(RETRY_MS, undefined, { signal });
      }
    };
    const report = await Promise.race([trying(), late()]).finally(() => ending.abort());
    if (report) return report;
    this.logger.warn({ ...subject, doubt: progress.doubt }, 'A stop was answered unconfirmed');
    return unconfirmedReport(subject, progress.covered, progress.doubt);
  }

  private async attempt(
    subject: StopSubject,
    precondition: Precondition | undefined,
    progress: Progress,
    signal: AbortSignal,
  ): Promise<StopReport | undefined> {
    const askPolicy = <Reply>(route: RouteDefinition): Promise<Reply> =>
      this.upstreams.ask<Reply>('mandate-policy', route, { ...CALL, body: subject });
    const ownDoubt = await precondition?.();
    const covered = (progress.covered ??= await askPolicy<CoveredPayment[]>(coveredPayments));
    const doubt = ownDoubt ?? (await askPolicy<StopDurability>(stopDurability)).doubt;
    progress.doubt = doubt ?? 'The executor did not answer in time.';
    if (doubt !== null || !(await this.carrier.carry(signal))) return undefined;
    const ids = covered
      .filter(({ isStopped, status }) => isStopped && status !== 'failed')
      .map(({ id }) => id);
    const answers: SentPayments[] = [];
    while (ids.length > 0) {
      const body = { paymentIds: ids.splice(0, IDS_PER_CALL) };
      answers.push(await this.upstreams.ask('payment-executor', sentPayments, { ...CALL, body }));
    }
    return confirmedReport(subject, covered, answers);
  }
}
