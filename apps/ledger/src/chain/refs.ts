import { eventNameOf, LIMITS, type CloudEvent } from '#contracts';

/** What records are filed under. Terms are kept apart, so that no PayPal id can pass for a mandate. */
export const idRef = (id: string): string => `i:${id}`;
export const termsRef = (mandateId: string): string => `m:${mandateId}`;
/** Only a run's own records are filed under it, and none of its items'. */
export const runRef = (runId: string): string => `r:${runId}`;

export const payeeRef = (id: string, version: number): string => `p:${version}:${id}`;

/** The ledger chains events of any type, so nothing about their data is taken for granted. */
export function fieldsOf(value: unknown): Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

function isId(value: unknown): value is string {
  return typeof value === 'string' && value.length <= LIMITS.nameChars && /^\P{Cc}+$/u.test(value);
}

export function paymentIdOf({ data }: CloudEvent): string | undefined {
  const { paymentId } = fieldsOf(data);
  return isId(paymentId) ? paymentId : undefined;
}

/** The payments that a stop, a release or a renewal names. */
export function listedIn({ data }: CloudEvent): string[] {
  const { paymentIds } = fieldsOf(data);
  return Array.isArray(paymentIds) ? paymentIds.filter(isId) : [];
}

export function paypalIdsOf({ data }: CloudEvent): string[] {
  const { outcome, paypalIds, references } = fieldsOf(data);
  return [fieldsOf(outcome).paypalIds, paypalIds, references]
    .flatMap((ids) => Object.values(fieldsOf(ids)))
    .filter(isId);
}

/** What an event can be found by. It goes by field names, so a new kind of event needs no change here. */
export function refsOf(event: CloudEvent): string[] {
  const { paymentId, checkId, fingerprint, findingId, mandateId, payeeId, version, runId } = fieldsOf(
    event.data,
  );
  const name = eventNameOf(event.type);
  if (name?.startsWith('run.')) return isId(runId) ? [runRef(runId)] : [];
  if (name === 'payee.approved') return isId(payeeId) ? [payeeRef(payeeId, Number(version))] : [];
  if (name === 'mandate.registered' || name === 'task.opened')
    return isId(mandateId) ? [termsRef(mandateId)] : [];
  // A booking repeats the PayPal ids of the executor's outcome, which leads to the payment as well.
  if (name === 'payment.booked') return isId(paymentId) ? [idRef(paymentId)] : [];
  const expectedId = findingId ? undefined : fieldsOf(event.data).expectedPaymentId;
  return [
    ...new Set([
      paymentId,
      checkId,
      fingerprint,
      findingId,
      expectedId,
      ...paypalIdsOf(event),
      ...listedIn(event),
    ]),
  ]
    .filter(isId)
    .map(idRef);
}
