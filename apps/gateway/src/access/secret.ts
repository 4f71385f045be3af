import { randomBytes } from 'node:crypto';
import { sha256Hex } from '#signing';

/** Lets secret scanners find a leaked key, and tells a key from a JWT. */
export const KEY_PREFIX = 'outlay_';

export const newKey = (): string => KEY_PREFIX + randomBytes(32).toString('base64url');

/** A key is 256 random bits, so a fast hash without salt is enough. */
export const hashOfKey = (key: string): string => sha256Hex(key);
