import type { Reply } from '#paypal-client';
import { Problem } from '#service';

/** For a caller who waits on PayPal's answer. */
export function valueOf<Value>(reply: Reply<Value>): Value {
  if (reply.kind === 'ok') return reply.value;
  if (reply.kind !== 'refused') throw Problem.unavailable(reply.detail);
  throw reply.status === 404
    ? Problem.notFound(reply.detail)
    : new Problem(502, 'paypal-refused', reply.detail);
}
