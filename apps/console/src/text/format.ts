/** Groups the digits of a decimal string, which never passes through a float. */
export function grouped(amount: string): string {
  return amount.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

export const money = (amount: string, currency: string): string => `${grouped(amount)}\u00a0${currency}`;

export function counted(count: number, noun: string): string {
  return `${grouped(String(count))} ${noun}${count === 1 ? '' : 's'}`;
}

export function sentenceCase(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[_.-]/g, ' ');
}

const DAY = { day: 'numeric', month: 'short', year: 'numeric' } as const;
const MINUTE = { ...DAY, hour: '2-digit', minute: '2-digit' } as const;
const TO_THE_MINUTE = new Intl.DateTimeFormat('en-GB', MINUTE);
const TO_THE_SECOND = new Intl.DateTimeFormat('en-GB', {
  ...MINUTE,
  second: '2-digit',
  timeZoneName: 'short',
});
const UTC_DAY = new Intl.DateTimeFormat('en-GB', { ...DAY, timeZone: 'UTC' });

export const LOCAL_ZONE: string = TO_THE_MINUTE.resolvedOptions().timeZone;

export const when = (instant: string): string => TO_THE_MINUTE.format(new Date(instant));
export const exactly = (instant: string): string => TO_THE_SECOND.format(new Date(instant));
export const utcDay = (instant: string): string => UTC_DAY.format(new Date(instant));

/** As a date field spells it, in the browser's zone. */
export function localDay(date: Date): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Characters that would reorder or hide their neighbours are spelled out. Joiners stay, since scripts and emoji need them. */
export function revealed(text: string): string {
  return text.replace(
    /[\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu,
    (character) => `[U+${character.codePointAt(0)?.toString(16).toUpperCase()}]`,
  );
}

const OPENING = { chars: 900, lines: 12 };

/** As much of a text as is shown before a person asks for all of it. */
export function openingOf(text: string): string {
  return text.slice(0, OPENING.chars).split('\n', OPENING.lines).join('\n');
}

/** A run of blank lines would push what follows out of sight, so it is named instead. */
export function withoutPadding(text: string): string {
  return text.replace(/\n\s*\n/g, (run) => {
    const blank = run.split('\n').length - 2;
    return blank > 3 ? `\n[${counted(blank, 'blank line')}]\n` : run;
  });
}

/** Rounded down to the largest unit. */
export function duration(from: string, to: string): string {
  const seconds = Math.floor((Date.parse(to) - Date.parse(from)) / 1_000);
  const units = Object.entries({ day: 86_400, hour: 3_600, minute: 60, second: 1 });
  const [unit, size] = units.find(([, each]) => seconds >= each) ?? [];
  return unit && size ? counted(Math.floor(seconds / size), unit) : 'Under a second';
}
