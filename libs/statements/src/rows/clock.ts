import { STATEMENT_LIMITS } from '../limits.js';
import { UnusableStatement, type DateOrder, type ReadOptions } from '../statement.js';
import { readDay, type WrittenDay } from '../values/dates.js';
import { declaredZone, isAmbiguousZone, zoneOf, type Zone } from '../values/zones.js';
import { quoted, remembering } from '../words.js';
import type { Flaw } from './tally.js';

const ORDER_NAMES = { dmy: 'day first', mdy: 'month first' };
const GIVE_ZONE = 'Give timeZone, such as America/Chicago.';

/** Turns the dates and zones of one upload into instants. What would spoil every row makes the file unusable. */
export class Clock {
  private readonly zoneNamed: (text: string) => Zone | undefined;
  private readonly dayOf = remembering((text: string) => this.note(readDay(text)));
  private hasTextDates = false;
  private hasSwappableDates = false;
  private hasUnswappableDates = false;

  constructor(
    private readonly order: DateOrder,
    private readonly options: ReadOptions,
  ) {
    const { timeZone } = options;
    const declared = timeZone === undefined ? undefined : declaredZone(timeZone);
    if (timeZone !== undefined && !declared)
      throw new UnusableStatement(`${quoted(timeZone)} is not a time zone. ${GIVE_ZONE}`);
    let names = 0;
    this.zoneNamed = remembering((text: string) => {
      if (++names > STATEMENT_LIMITS.zones)
        throw new UnusableStatement(
          `The rows name more than the limit of ${STATEMENT_LIMITS.zones} time zones. Import the file as PayPal gave it.`,
        );
      return zoneOf(text, declared);
    });
  }

  midnight(text: string, line: number): number | Flaw {
    const day = this.dayOf(text.slice(0, 64));
    const midnight = day[this.order];
    if (midnight !== undefined) return midnight;
    if ((day.dmy ?? day.mdy) === undefined)
      return `${quoted(text)} is not a date, such as 31/01/2027 or 2027-01-31.`;
    throw new UnusableStatement(
      `The date ${quoted(text)} on line ${line} cannot be ${ORDER_NAMES[this.order]}, ` +
        (this.options.dateOrder
          ? 'as dateOrder says. Leave dateOrder out, or correct it.'
          : 'as earlier dates are. Import the file as PayPal gave it.'),
    );
  }

  instant(wallMs: number, zone: string, line: number): number | Flaw {
    const atMs = this.zoneNamed(zone.slice(0, 64))?.(wallMs);
    if (atMs !== undefined) return atMs;
    if (zone === '') throw new UnusableStatement(`Line ${line} names no time zone. ${GIVE_ZONE}`);
    if (isAmbiguousZone(zone))
      throw new UnusableStatement(
        `The time zone ${quoted(zone)} on line ${line} is ambiguous: several zones have that name. Give timeZone as the one that is meant, such as America/Chicago or Asia/Shanghai for CST.`,
      );
    return `The time zone ${quoted(zone)} is not known. Replace it with a name such as Europe/Berlin, or an offset such as GMT+01:00.`;
  }

  /** A spreadsheet set to the other order turns days up to 12 into the wrong dates, and leaves the rest as text. */
  checkDates(): void {
    if (this.hasTextDates && this.hasSwappableDates && !this.hasUnswappableDates)
      throw new UnusableStatement(
        'A spreadsheet has converted some dates and left others as text, so it may have swapped day and month. Import the file as PayPal gave it.',
      );
  }

  private note(day: WrittenDay): WrittenDay {
    if (day.form !== 'fixed') this.hasTextDates = true;
    else if (day.dmy !== undefined) {
      const date = new Date(day.dmy);
      if (date.getUTCDate() > 12) this.hasUnswappableDates = true;
      else if (date.getUTCDate() !== date.getUTCMonth() + 1) this.hasSwappableDates = true;
    }
    return day;
  }
}
