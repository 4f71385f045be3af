import { randomInt } from 'node:crypto';

let lastMs = 0;
let sequence = 0;

const base36 = (value: number, digits: number): string =>
  value.toString(36).toUpperCase().padStart(digits, '0');

const randomDigits = (digits: number): string => base36(randomInt(36 ** digits), digits);

/** Sorts below every id made at `ms` or later, so that a span of time is a range of the primary key. */
export const idFloor = (prefix: string, ms: number): string => `${prefix}-${base36(Math.max(0, ms), 10)}`;

/** The prefix and 26 characters: the time, a counter within the millisecond, a deployment's mark if given, and random digits. */
export function newId(prefix: 'pay' | 'chk' | 'task' | 'run', ms: number, mark = ''): string {
  sequence = ms === lastMs ? (sequence + 1) % 36 ** 3 : 0;
  lastMs = ms;
  const tail = mark || randomDigits(3);
  // Ten digits hold 51 bits.
  return idFloor(prefix, ms) + base36(sequence, 3) + tail + randomDigits(5) + randomDigits(5);
}
