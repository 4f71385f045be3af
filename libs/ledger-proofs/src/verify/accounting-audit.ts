import {
  eventNameOf,
  readEvent,
  type Actor,
  type CloudEvent,
  type EventData,
  type ExpectedTerms,
} from '#contracts';
import { isSamePerson } from '#spending';
import { centsRoundedUp } from '#money';
import { faultAt, type FaultList, type Place } from './faults.js';

type Covered = Pick<EventData<'finding.expected'>, 'findingId' | 'at' | 'amount' | 'currency'> & Place;

const AUDITED = /^(expected-payment\.|finding\.(expected|accept))/;

function isWithin({ at, amount, currency }: Covered, terms: ExpectedTerms): boolean {
  return (
    currency === terms.currency &&
    centsRoundedUp(amount) <= centsRoundedUp(terms.maxPerPayment) &&
    Date.parse(terms.validFrom) <= Date.parse(at) &&
    Date.parse(at) < Date.parse(terms.validUntil)
  );
}

/**
 * Checks that each expected debit fits the terms that cover it, and that a second person was another. Limits over time
 * are not counted again: a debit that loses its place does so in another stream, which an export may not hold yet.
 */
export class AccountingAudit {
  private readonly stated = new Map<string, { terms: ExpectedTerms; by: Actor }>();
  /** Streams are not ordered against each other, so a debit can come before its terms. */
  private readonly awaitingTerms = new Map<string, Covered[]>();
  private readonly proposers = new Map<string, Actor>();

  constructor(private readonly faults: FaultList) {}

  /** Debits whose expected payment the records do not hold. */
  get unchecked(): number {
    return [...this.awaitingTerms.values()].reduce((count, debits) => count + debits.length, 0);
  }

  /** Takes the events of each stream in order. */
  add(stored: CloudEvent, place: Place): void {
    const event = AUDITED.test(eventNameOf(stored.type) ?? '') && readEvent(stored);
    if (typeof event !== 'object') return;
    switch (event.type) {
      case 'expected-payment.stated': {
        const id = event.data.expectedPaymentId;
        this.stated.set(id, event.data);
        for (const debit of this.awaitingTerms.get(id) ?? []) this.cover(id, debit);
        return void this.awaitingTerms.delete(id);
      }
      case 'finding.expected': {
        const { expectedPaymentId, findingId, at, amount, currency } = event.data;
        return this.cover(expectedPaymentId, { findingId, at, amount, currency, ...place });
      }
      case 'expected-payment.confirmed': {
        const { expectedPaymentId: id, by } = event.data;
        return this.checkSecondPerson(id, this.stated.get(id)?.by, by, place);
      }
      case 'finding.acceptance-proposed':
        return void this.proposers.set(event.data.findingId, event.data.by);
      case 'finding.accepted': {
        const { findingId: id, by } = event.data;
        this.checkSecondPerson(id, this.proposers.get(id), by, place);
        return void this.proposers.delete(id);
      }
      case 'finding.acceptance-withdrawn':
        return void this.proposers.delete(event.data.findingId);
      default:
    }
  }

  private cover(id: string, debit: Covered): void {
    const terms = this.stated.get(id)?.terms;
    if (!terms) {
      const waiting = this.awaitingTerms.get(id) ?? [];
      waiting.push(debit);
      this.awaitingTerms.set(id, waiting);
    } else if (!isWithin(debit, terms))
      this.faults.add(
        faultAt(debit, 'cap', `${debit.findingId} is recorded as expected, but is past the bounds of ${id}.`),
      );
  }

  private checkSecondPerson(id: string, first: Actor | undefined, second: Actor, place: Place): void {
    if (first && isSamePerson(first, second))
      this.faults.add(
        faultAt(place, 'unapproved', `${id} needed a second person, and the first confirmed it.`),
      );
  }
}
