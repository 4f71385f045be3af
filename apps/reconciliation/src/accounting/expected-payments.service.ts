import { randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import {
  actorOf,
  RECONCILIATION_LIMITS,
  type BodyOf,
  type Caller,
  type DomainEvent,
  type ExpectedPayment,
  type ExpectedTerms,
  type ROUTES,
} from '#contracts';
import { countOf, Database, EventStore, type Sql, type Transaction } from '#eventing';
import { Problem, SETTINGS } from '#service';
import { findingEvents, MATCHING_LOCK } from '../matching/finding-events.js';
import { MatchingWorker } from '../matching/matching.worker.js';
import type { ReconciliationSettings } from '../settings.js';
import { iso, wholeSecond } from '../spans.js';
import { findExpectedPayment } from './expected-payment-view.js';
import { assertSecondPerson, needsSecondPerson } from './separation.js';

const SETTLE_MS = 3_000;

/** Two of one name would double its bounds, so a retry gets the first, and other terms are refused. */
async function findNamesake(sql: Sql, terms: ExpectedTerms): Promise<string | undefined> {
  const [namesake] = await sql.query<{ id: string; isSame: boolean }>(
    `SELECT id, terms = $1 AND ending IS NULL AS "isSame" FROM expected_payments
     WHERE lower(terms ->> 'name') = lower($2) AND greatest(valid_from, $3) < least(ends_at, $4)`,
    [terms, terms.name, terms.validFrom, terms.validUntil],
  );
  if (namesake?.isSame === false)
    throw Problem.conflict(
      `${namesake.id} has this name for some of that time. Withdraw it if it was a mistake. Otherwise end it and begin where it ends, or choose another name.`,
    );
  return namesake?.id;
}

async function assertRoom(sql: Sql): Promise<void> {
  const { expectedPayments: most } = RECONCILIATION_LIMITS;
  if ((await countOf(sql, 'expected_payments WHERE ends_at > now()')) >= most)
    throw Problem.conflict(`${most} expected payments have not ended yet. End some first.`);
}

@Injectable()
export class ExpectedPaymentsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly matching: MatchingWorker,
  ) {}

  async state(terms: ExpectedTerms, caller: Caller): Promise<{ stated: ExpectedPayment; isNew: boolean }> {
    const newId = `exp-${randomBytes(12).toString('hex')}`;
    const stated = await this.change(async (tx) => {
      const earlier = await findNamesake(tx, terms);
      if (earlier) return earlier;
      await assertRoom(tx);
      const needsConfirmation = needsSecondPerson(caller, this.settings);
      const data = { expectedPaymentId: newId, terms, needsConfirmation, by: actorOf(caller) };
      return this.record(tx, terms, { type: 'expected-payment.stated', data });
    });
    return { stated, isNew: stated.id === newId };
  }

  confirm(id: string, caller: Caller): Promise<ExpectedPayment> {
    return this.change(async (tx) => {
      const found = await findExpectedPayment(tx, id);
      if (found.confirmation) return id;
      if (found.status !== 'awaiting_confirmation')
        throw Problem.conflict(`This expected payment is ${found.status}, and waits for nobody.`);
      assertSecondPerson(caller, found.by, 'stated this expected payment', this.settings);
      const data = { expectedPaymentId: id, by: actorOf(caller) };
      return this.record(tx, found, { type: 'expected-payment.confirmed', data });
    });
  }

  /** It only ever shortens, so it needs no second person. One that nobody has confirmed ends before it began. */
  end(
    id: string,
    { at, reason }: BodyOf<typeof ROUTES.expectedPayments.end>,
    caller: Caller,
  ): Promise<ExpectedPayment> {
    return this.change(async (tx) => {
      const found = await findExpectedPayment(tx, id);
      const wanted =
        found.status === 'awaiting_confirmation' ? 0 : at === undefined ? Date.now() : Date.parse(at);
      const endsAt = Math.max(wholeSecond(wanted), Date.parse(found.validFrom));
      if (endsAt >= Date.parse(found.ending?.endsAt ?? found.validUntil)) return id;
      const data = { expectedPaymentId: id, endsAt: iso(endsAt), reason, by: actorOf(caller) };
      return this.record(tx, found, { type: 'expected-payment.ended', data });
    });
  }

  /** `work` gives the id of the expected payment to answer with. */
  private async change(work: (tx: Transaction) => Promise<string>): Promise<ExpectedPayment> {
    const id = await this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [MATCHING_LOCK]);
      return work(tx);
    });
    await this.matching.settle(SETTLE_MS);
    return findExpectedPayment(this.database, id);
  }

  private async record(
    tx: Transaction,
    { validFrom }: ExpectedTerms,
    event: DomainEvent<`expected-payment.${'stated' | 'confirmed' | 'ended'}`>,
  ): Promise<string> {
    const id = event.data.expectedPaymentId;
    await this.eventStore.record(tx, [{ ...event, stream: `expected-payment:${id}` }]);
    await this.eventStore.record(tx, await findingEvents(tx, this.settings, Date.parse(validFrom)));
    return id;
  }
}
