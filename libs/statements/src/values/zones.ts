import { IANAZone } from 'luxon';
import { remembering } from '../words.js';
import { DAY_MS, MINUTE_MS } from './dates.js';

/** Hours east of UTC. Some abbreviations mean several zones. */
// prettier-ignore
const ABBREVIATIONS = new Map<string, readonly number[]>(Object.entries({
  Z: [0], UTC: [0], GMT: [0], WET: [0], WEST: [1], BST: [1], CET: [1], CEST: [2], MEZ: [1], MESZ: [2], EET: [2], EEST: [3],
  MSK: [3], TRT: [3], IDT: [3], SAST: [2], HST: [-10], AKST: [-9], AKDT: [-8], PST: [-8], PDT: [-7], MST: [-7], MDT: [-6],
  CDT: [-5], EST: [-5], EDT: [-4], ADT: [-3], NST: [-3.5], NDT: [-2.5], BRT: [-3], BRST: [-2], ART: [-3], COT: [-5],
  ICT: [7], WIB: [7], HKT: [8], SGT: [8], MYT: [8], PHT: [8], JST: [9], KST: [9], AWST: [8], ACST: [9.5], ACDT: [10.5],
  AEST: [10], AEDT: [11], NZST: [12], NZDT: [13],
  CST: [-6, 8], IST: [5.5, 1, 2], AST: [-4, 3], AMT: [-4, 4], GST: [4, -2],
}));

/** Takes what a clock showed, counted as if in UTC, and gives the instant. */
export type Zone = (wallMs: number) => number | undefined;

const fixed =
  (minutes: number): Zone =>
  (wallMs) =>
    wallMs - minutes * MINUTE_MS;

/** Asking for an offset is slow, so it is done once a day, and once a quarter hour where the clocks change. */
function named(zone: IANAZone): Zone {
  const atMidnight = remembering((day: number) => zone.offset(day * DAY_MS));
  const atQuarter = remembering((quarter: number) => zone.offset(quarter * 15 * MINUTE_MS));
  return (wallMs) => {
    const day = Math.floor(wallMs / DAY_MS);
    const [before, after] = [atMidnight(day - 1), atMidnight(day + 2)];
    const holds = (offset: number): boolean =>
      atQuarter(Math.floor((wallMs / MINUTE_MS - offset) / 15)) === offset;
    // In the hour that comes twice, this is the first.
    const offset = before === after || holds(before) || !holds(after) ? before : after;
    return wallMs - offset * MINUTE_MS;
  };
}

function offsetIn(text: string): number | undefined {
  const [, sign, hours, minutes = 0] =
    /^(?:GMT|UTC)? ?([-+])(0?\d|1[0-4])(?::?([0-5]\d))?$/i.exec(text) ?? [];
  return sign ? Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) : undefined;
}

export const isAmbiguousZone = (text: string): boolean =>
  (ABBREVIATIONS.get(text.toUpperCase())?.length ?? 0) > 1;

/**
 * The zone that a cell names. `declared` stands in for an empty cell, and chooses between the meanings of an
 * abbreviation. For any other text there is none.
 */
export function zoneOf(text: string, declared?: Zone): Zone | undefined {
  if (text === '') return declared;
  const offset = offsetIn(text);
  if (offset !== undefined) return fixed(offset);
  const hours = ABBREVIATIONS.get(text.toUpperCase());
  if (!hours) return /^\w+\/[\w/+-]+$/.test(text) ? declaredZone(text) : undefined;
  if (hours.length === 1) return fixed((hours[0] ?? 0) * 60);
  return (wallMs) => {
    const instant = declared?.(wallMs);
    // The declared zone may be on summer time, and is still the nearest by far.
    const distance = (each: number): number => Math.abs(wallMs - each * 60 * MINUTE_MS - (instant ?? NaN));
    const [nearest = 0] = hours.toSorted((a, b) => distance(a) - distance(b));
    return distance(nearest) <= 60 * MINUTE_MS ? wallMs - nearest * 60 * MINUTE_MS : undefined;
  };
}

export function declaredZone(name: string): Zone | undefined {
  const offset = offsetIn(name);
  if (offset !== undefined) return fixed(offset);
  return IANAZone.isValidZone(name) ? named(IANAZone.create(name)) : undefined;
}
