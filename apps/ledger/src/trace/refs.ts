import { LIMITS, type CloudEvent } from '#contracts';

const TERMS_TYPES = ['outlay.mandate.registered.v1', 'outlay.task.opened.v1'];

/** The keys of the `refs` table. Terms are kept apart, so that no PayPal id can pass for a mandate. */
export const idRef = (id: string): string => `i:${id}`;
export const termsRef = (mandateId: string): string => `m:${mandateId}`;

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

export function paypalIdsOf({ data }: CloudEvent): string[] {
  const { outcome, paypalIds, references } = fieldsOf(data);
  return [fieldsOf(outcome).paypalIds, paypalIds, references]
    .flatMap((ids) => Object.values(fieldsOf(ids)))
    .filter(isId);
}

/** What an event can be found by. It goes by field names, so a new kind of event needs no change here. */
export function refsOf(event: CloudEvent): string[] {
  const { paymentId, checkId, fingerprint, findingId, mandateId } = fieldsOf(event.data);
  if (TERMS_TYPES.includes(event.type)) return isId(mandateId) ? [termsRef(mandateId)] : [];
  return [...new Set([paymentId, checkId, fingerprint, findingId, ...paypalIdsOf(event)])]
    .filter(isId)
    .map(idRef);
}
