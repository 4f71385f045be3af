import type { Role } from '#contracts';
import { TextField } from '../http/fields.js';

export const FINANCE: readonly Role[] = ['admin', 'finance'];

/** A first sync, a large import or a long report can take minutes. */
export const SLOW = { timeoutMs: 10 * 60_000 } as const;

export const FROM = 'An instant, or a day such as 2027-01-01.';
export const TO = 'An instant, which is left out, or a day, which is included.';

export class TimeZoneDto {
  @TextField({
    optional: true,
    description: 'The zone of whole days, such as Europe/Berlin; UTC by default.',
  })
  timeZone?: string;
}

export class PeriodDto extends TimeZoneDto {
  @TextField({ optional: true, description: FROM })
  from?: string;

  @TextField({ optional: true, description: TO })
  to?: string;
}
