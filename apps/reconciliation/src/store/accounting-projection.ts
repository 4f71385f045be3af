import type { OutlayEvent } from '#contracts';

/** What people have said will leave the account without a decision, or was right to. */
export function accountingStatementFor(
  event: OutlayEvent,
): [text: string, parameters: unknown[]] | undefined {
  const { time: at } = event;
  switch (event.type) {
    case 'expected-payment.stated': {
      const { expectedPaymentId, terms, by, needsConfirmation } = event.data;
      return [
        `INSERT INTO expected_payments (id, terms, stated_by, stated_at, in_force_since, valid_from, ends_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7)`,
        [expectedPaymentId, terms, by, at, needsConfirmation ? null : at, terms.validFrom, terms.validUntil],
      ];
    }
    case 'expected-payment.confirmed':
      return [
        'UPDATE expected_payments SET confirmation = $2, in_force_since = $3 WHERE id = $1',
        [event.data.expectedPaymentId, { by: event.data.by, at }, at],
      ];
    case 'expected-payment.ended': {
      const { expectedPaymentId, ...ending } = event.data;
      return [
        'UPDATE expected_payments SET ending = $2, ends_at = $3 WHERE id = $1',
        [expectedPaymentId, { ...ending, at }, ending.endsAt],
      ];
    }
    case 'finding.acceptance-proposed': {
      const { findingId, category, note, by } = event.data;
      return [
        'UPDATE findings SET proposed_acceptance = $2 WHERE id = $1',
        [findingId, { category, note, by, at }],
      ];
    }
    case 'finding.accepted': {
      const { findingId, category, note, by } = event.data;
      return [
        `UPDATE findings SET acceptance = coalesce(proposed_acceptance || $3, $2), proposed_acceptance = NULL,
           expected_id = NULL WHERE id = $1`,
        [findingId, { category, note, by, at }, { confirmedBy: by, at }],
      ];
    }
    case 'finding.acceptance-withdrawn':
      return [
        'UPDATE findings SET acceptance = NULL, proposed_acceptance = NULL WHERE id = $1',
        [event.data.findingId],
      ];
    default:
      return undefined;
  }
}
