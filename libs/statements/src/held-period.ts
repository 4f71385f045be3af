import type { ZoneUse } from './statement.js';
import { DAY_MS, MINUTE_MS } from './values/dates.js';
import { declaredZone, type Zone } from './values/zones.js';

export interface DeclaredPeriod {
  /** Epoch milliseconds; `to` is exclusive. */
  readonly from: number;
  readonly to: number;
  /** The zone that the uploader named, if any. */
  readonly timeZone: string | undefined;
}

export interface HeldPeriod {
  readonly from: number;
  readonly to: number;
  /** The zones of the rows, where they are not the declared one. */
  readonly otherZones: readonly string[];
}

const QUARTER_MS = 15 * MINUTE_MS;
const HOUR_MS = 60 * MINUTE_MS;
const SUMMER_TIME = /^([A-Z]{1,2}DT|[CEW]EST|MESZ|BST|BRST)$/i;
const WINTER_TIME = /^((AK|[PMCEAN]|A[CE]|NZ)ST|[CEW]ET|MEZ|GMT)$/i;
const NO_PLACE = /^(GMT|UTC|Z)$/i;

const isPlace = ({ name }: ZoneUse): boolean => name.includes('/');
const utc: Zone = (wallMs) => wallMs;

/** In the hour that comes twice, a zone gives the first, so its neighbours are asked too. */
function agrees(zone: Zone, { offsetMs, firstMs, lastMs }: ZoneUse): boolean {
  return [firstMs, lastMs].every((atMs) =>
    [0, HOUR_MS].some((shift) => zone(atMs + shift + offsetMs) === atMs + shift),
  );
}

/** In winter, GMT is the time of every British account. */
function namesNoPlace(use: ZoneUse): boolean {
  return (
    NO_PLACE.test(use.name) && !(/^GMT$/i.test(use.name) && agrees(declaredZone('Europe/London') ?? utc, use))
  );
}

/** The zones in which the file may have been cut. An abbreviation says nothing of the season at the period's ends. */
function zonesOf(use: ZoneUse): Zone[] {
  const place = isPlace(use) ? declaredZone(use.name) : undefined;
  if (place) return [place];
  const seasons = SUMMER_TIME.test(use.name)
    ? [0, -HOUR_MS]
    : WINTER_TIME.test(use.name)
      ? [0, HOUR_MS]
      : [0];
  return seasons.map((shift) => (wallMs) => wallMs - use.offsetMs - shift);
}

const nearestDay = (atMs: number): number => Math.round(atMs / DAY_MS) * DAY_MS;

/** The day, as its midnight in UTC, that begins at this instant in the zone. */
function dayBeginningAt(atMs: number, zone: Zone): number | undefined {
  return [0, DAY_MS, -DAY_MS].map((shift) => nearestDay(atMs) + shift).find((day) => zone(day) === atMs);
}

/** People write the end of a day as 23:59 or 23:59:59. */
function roundedUp(atMs: number): number {
  const quarter = Math.ceil(atMs / QUARTER_MS) * QUARTER_MS;
  return quarter - atMs <= MINUTE_MS && (atMs % MINUTE_MS === 0 || quarter - atMs <= 1_000) ? quarter : atMs;
}

/** A round bound of a day, or of a longer period, is midnight in some zone, though the uploader has not said which. */
function mayBeMidnight(atMs: number, lengthMs: number): boolean {
  return atMs % QUARTER_MS === 0 && lengthMs >= DAY_MS - HOUR_MS;
}

/**
 * What a download can hold of a declared period: the same days in the file's own zone, as far as they lie within it.
 * Bounds that cannot be midnights are the uploader's exact word, and stay.
 */
export function heldPeriod(declared: DeclaredPeriod, uses: readonly ZoneUse[]): HeldPeriod {
  const { from, to, timeZone } = declared;
  const zone = (timeZone === undefined ? undefined : declaredZone(timeZone)) ?? utc;
  const others = uses.filter((use) => !agrees(zone, use));
  const hasRowsOutside = uses.some(({ firstMs, lastMs }) => firstMs < from || lastMs >= to);
  // Where the times name no place, a zone that the uploader named stands until a row contradicts it.
  const isBelieved = (use: ZoneUse): boolean =>
    namesNoPlace(use) && timeZone !== undefined && !hasRowsOutside;
  const cuts = uses.filter((use) => isPlace(use) || (others.includes(use) && !isBelieved(use)));
  const zones = cuts.flatMap(zonesOf);
  const end = roundedUp(to);
  const midnightsFor = (atMs: number): number[] => {
    const day = dayBeginningAt(atMs, zone);
    if (day !== undefined) return zones.map((each) => each(day) ?? atMs);
    const isOwn = zones.some((each) => dayBeginningAt(atMs, each) !== undefined);
    if (isOwn || !mayBeMidnight(atMs, end - from)) return [];
    // It is the day that begins nearest in UTC, or, for a zone near the date line, in the file's own.
    return cuts.flatMap((use) =>
      [0, use.offsetMs].flatMap((shift) =>
        zonesOf(use).map((each) => each(nearestDay(atMs + shift)) ?? atMs),
      ),
    );
  };
  const held = { from: Math.max(from, ...midnightsFor(from)), to: Math.min(to, ...midnightsFor(end)) };
  const isCut = held.from !== from || held.to !== to;
  const named = isCut ? cuts : others.filter(isBelieved);
  return { ...held, otherZones: [...new Set(named.map(({ name }) => name))] };
}

/** The first and the last row's day, as the file writes them. */
export function ownDays(uses: readonly ZoneUse[]): { first: string; last: string } {
  const spell = (wallMs: number): string => new Date(wallMs).toISOString().slice(0, 10);
  return {
    first: spell(Math.min(...uses.map(({ firstMs, offsetMs }) => firstMs + offsetMs))),
    last: spell(Math.max(...uses.map(({ lastMs, offsetMs }) => lastMs + offsetMs))),
  };
}
