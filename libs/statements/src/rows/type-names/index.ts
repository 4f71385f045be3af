import { CHINESE } from './chinese.js';
import { FRENCH } from './french.js';
import { OTHERS, type TypeNames } from './others.js';
import { PORTUGUESE } from './portuguese.js';

/**
 * Names of types beyond those in PayPal's table of codes. Whole names only: to guess from a word in a name could hide a
 * payment, or raise a false alarm.
 */
export const TYPE_NAMES: readonly TypeNames[] = [OTHERS, FRENCH, PORTUGUESE, CHINESE];
