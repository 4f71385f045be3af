import type { Movement, TransactionState } from '#contracts';

export type MovementKind = Movement['kind'];

const KINDS_OF_CODES: readonly (readonly [RegExp, MovementKind])[] = [
  [/^T(00\d\d|05\d\d|1000)$/, 'payment'],
  [/^T(04\d\d|0600|17\d\d)$/, 'withdrawal'],
  [/^T01\d\d$/, 'fee'],
  [/^T02\d\d$/, 'conversion'],
  [/^T0[37]\d\d$/, 'funding'],
  [/^T(1106|120[12]|111[45])$/, 'reversal'],
  [/^T(1105|111[01]|15\d\d|21\d\d|13\d\d)$/, 'hold'],
  [/^T(20\d\d|9800)$/, 'memo'],
];

/** A refund that we give needs a decision. One that we get undoes a payment. */
export const kindOfRefund = (isDebit: boolean): MovementKind => (isDebit ? 'payment' : 'reversal');

/** What one of PayPal's transaction event codes means. */
export function kindOfCode(code: string, isDebit: boolean): MovementKind {
  if (code === 'T1107') return kindOfRefund(isDebit);
  return KINDS_OF_CODES.find(([pattern]) => pattern.test(code))?.[1] ?? 'unknown';
}

const STATES_OF_LETTERS = new Map<string, TransactionState>([
  ['P', 'pending'],
  ['D', 'failed'],
  ['V', 'reversed'],
]);

/** A letter that is not known counts as money moved, so that the row is judged. */
export function stateOfLetter(letter: string): TransactionState {
  return STATES_OF_LETTERS.get(letter) ?? 'done';
}
