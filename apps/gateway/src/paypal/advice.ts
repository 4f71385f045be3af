import type { Payment, PaymentStatus, Run } from '#contracts';

const STOP = 'Do not retry or split it; tell a person.';

export function firstOf({ id, status }: { id: string; status?: PaymentStatus }): string {
  const standing = status === 'held' ? 'held for a person, and not paid yet' : status;
  return `The first was already made, as ${id}${standing ? `, and is ${standing}` : ''}.`;
}

/** A PayPal client cannot say `repeats` or state an invoice's total, so the usual advice on a duplicate would mislead it. */
function repeatOf({ reason, duplicateOf, similar, resetsAt }: Payment): string {
  const earlier = similar?.find(({ id }) => id === duplicateOf) ?? (duplicateOf && { id: duplicateOf });
  const first = earlier ? firstOf(earlier) : 'The first was already made, by another agent or task.';
  const other =
    reason === 'duplicate'
      ? 'Both have the same invoice_id.'
      : `If this is another bill for the same amount, tell a person; it would pass after ${resetsAt}.`;
  return `${first} This repeat paid nothing. Do not send it again${duplicateOf ? '; read that id for its status' : ''}. ${other}`;
}

function causeOf({ rule, reason, message, metadata, captureId }: Payment): string {
  if (rule !== 'payee' || reason !== 'not_listed') return message;
  return captureId === undefined
    ? `The mandate has no payee with the account ${JSON.stringify(metadata?.receiver)}.`
    : `The mandate does not allow a refund of ${captureId}.`;
}

/** Why no money moved. A toolkit shows its model 200 characters, so what to do comes before the cause. */
export function adviceOn(refused: Payment | Run): string {
  // The usual advice is to use a new idempotency key, which a toolkit's model cannot.
  if (
    !('itemCount' in refused) &&
    (refused.status === 'failed' || refused.status === 'expired') &&
    !refused.stop
  )
    return `No money moved: it ${refused.status}. Tell a person before you try again. ${refused.statusDetail ?? ''}`;
  if (refused.status !== 'denied') return refused.statusMessage ?? '';
  if ('itemCount' in refused) {
    const [first] = refused.rule === null ? refused.refused : [];
    const cause = first
      ? `Every item was refused. Item ${first.line}: ${first.message}`
      : refused.statusMessage;
    return `Not paid: Outlay refused the batch (${first?.rule ?? refused.rule}). ${STOP} ${cause}`;
  }
  if (refused.reason === 'duplicate' || refused.reason === 'possible_duplicate') return repeatOf(refused);
  return `Not paid: Outlay refused it (${refused.rule}). ${STOP} ${causeOf(refused)}`;
}
