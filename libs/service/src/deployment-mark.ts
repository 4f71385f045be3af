import { hash } from 'node:crypto';

const MARK_AT = -13;

/**
 * Three characters in the id of each payment, by which a deployment knows its own among those of a shared PayPal app.
 * The first is from G to Z, where the ids of earlier releases have a hexadecimal digit.
 */
export function deploymentMark(deployment: string): string {
  const number = hash('sha256', deployment, 'buffer').readUInt32BE() % (20 * 36 ** 2);
  return (16 * 36 ** 2 + number).toString(36).toUpperCase();
}

export const hasMark = (paymentId: string, mark: string): boolean =>
  paymentId.slice(MARK_AT).startsWith(mark);
