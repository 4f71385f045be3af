import { DateTime } from 'luxon';
import { ACCOUNT_ID, decimal, type Account, type Entry, type Period } from './account.fixture.js';
import { COLUMNS, LANGUAGES, WORDS } from './languages.fixture.js';

const LAYOUTS = ['activity', 'activity_without_balance', 'monthly', 'personal', 'stl', 'trr'] as const;
const DAMAGES = ['top_cut', 'tail_cut', 'filtered', 'wrong_zone', 'wrong_month', 'too_long'] as const;

export interface Line {
  readonly entry: Entry;
  /** After the row, as the file shows it. */
  readonly balance: bigint;
}

/** One month's file, and what its uploader says of it. */
export interface Upload {
  readonly layout: (typeof LAYOUTS)[number];
  readonly damage: (typeof DAMAGES)[number] | 'none';
  readonly text: string;
  readonly kept: readonly Line[];
  /** The month that PayPal put in it. */
  readonly month: Period;
  readonly declared: { from: string; to: string; timeZone: string | undefined };
}

/** Winter and summer. */
const ABBREVIATIONS = {
  'America/Los_Angeles': ['PST', 'PDT'],
  'America/New_York': ['EST', 'EDT'],
  'Europe/Berlin': ['CET', 'CEST'],
  'Australia/Sydney': ['AEST', 'AEDT'],
  'Asia/Tokyo': ['JST'],
  UTC: ['GMT'],
};
const LEFT_OUT = {
  activity: [],
  activity_without_balance: ['balance'],
  monthly: ['status', 'to', 'impact'],
  personal: ['to', 'impact'],
};

export const isReport = ({ layout }: Pick<Upload, 'layout'>): boolean => layout === 'stl' || layout === 'trr';
const quoted = (cells: readonly unknown[]): string => cells.map((cell) => `"${cell ?? ''}"`).join();

function downloadLines(account: Account, layout: Upload['layout'], lines: readonly Line[]): string[] {
  const { dice, zone } = account;
  const [names, words] = layout === 'personal' ? LANGUAGES[0] : dice.pick(LANGUAGES);
  const personal = layout === 'personal' ? { gross: 'Amount', fee: 'Fees', net: 'Total' } : {};
  const columns = COLUMNS.filter((column) => !LEFT_OUT[layout].includes(column));
  const word = (key: string): string => words[WORDS.indexOf(key)] ?? 'A type that is new';
  const [dateForm, mark] = [dice.pick(['dd.MM.yyyy', 'yyyy/MM/dd']), dice.pick(['.', ','])];
  const rows = lines.map(({ entry, balance }) => {
    const { cents, fee, currency, sort } = entry;
    const time = DateTime.fromMillis(entry.at, { zone });
    const amount = (value: bigint): string => decimal(value, currency).replace('.', mark);
    const cells = {
      date: time.toFormat(dateForm),
      time: time.toFormat('HH:mm:ss'),
      zone: layout === 'monthly' && zone !== 'UTC' ? zone : ABBREVIATIONS[zone][Number(time.isInDST)],
      name: entry.party?.split('@')[0],
      type: word(sort),
      status: word(entry.status),
      currency,
      gross: amount(cents),
      fee: amount(fee),
      net: amount(cents + fee),
      to: cents < 0n ? entry.party : 'us@example.com',
      id: entry.id,
      related: entry.relatedId,
      invoice: entry.invoice,
      balance: amount(balance),
      impact: account.movesDownloads(entry) ? word(cents < 0n ? 'debit' : 'credit') : 'Memo',
    };
    return quoted(columns.map((column) => cells[column]));
  });
  return [quoted(columns.map((column) => personal[column] ?? names[COLUMNS.indexOf(column)])), ...rows];
}

/** The counts are those of `all` the rows, as PayPal wrote them. */
function reportLines(
  account: Account,
  layout: Upload['layout'],
  month: Period,
  lines: readonly Line[],
  all: number,
): string[] {
  const stamp = (at: number): string =>
    DateTime.fromMillis(at, { zone: account.zone }).toFormat('yyyy/MM/dd HH:mm:ss ZZZ');
  const signed = (cents: bigint) => (cents < 0n ? ['DR', -cents] : ['CR', cents]);
  const header = `CH|Transaction ID|Invoice ID|PayPal Reference ID|Transaction Event Code|Transaction Initiation Date|Transaction Completion Date|Transaction Debit or Credit|Gross Transaction Amount|Gross Transaction Currency|Fee Debit or Credit|Fee Amount|Custom Field${layout === 'trr' ? '|Transactional Status' : ''}`;
  const rows = lines.map(({ entry }) => [
    ...[
      'SB',
      entry.id,
      entry.invoice,
      entry.relatedId,
      entry.code,
      stamp(entry.at),
      stamp(entry.completedAt ?? entry.at),
    ],
    ...[...signed(entry.cents), entry.currency, ...signed(entry.fee), entry.custom],
    ...(layout === 'trr' ? [entry.status] : []),
  ]);
  return [
    ['RH', stamp(month.to), 'A', ACCOUNT_ID, '011'],
    ['FH', '01'],
    ['SH', stamp(month.from), stamp(month.to - 1000), ACCOUNT_ID],
    header.split('|'),
    ...rows,
    ...['SC', 'RC', 'FF'].map((type) => [type, all]),
  ].map(quoted);
}

function linesOf(account: Account, layout: Upload['layout'], { from, to }: Period): Line[] {
  const balances = new Map<string, bigint>();
  return account.entries
    .map((entry) => {
      const before = balances.get(entry.currency) ?? 10n ** 12n;
      balances.set(entry.currency, before + (account.movesDownloads(entry) ? entry.cents + entry.fee : 0n));
      return { entry, balance: balances.get(entry.currency) };
    })
    .filter(({ entry }) => {
      const at = isReport({ layout }) ? (entry.completedAt ?? entry.at) : entry.at;
      return (
        from <= at && at < to && (account.movesDownloads(entry) || (layout !== 'monthly' && layout !== 'stl'))
      );
    });
}

function declare(
  { dice, months, zone }: Account,
  index: number,
  damage: Upload['damage'],
): Upload['declared'] {
  const named = damage === 'wrong_month' ? 1 - index : index;
  const [first, end] = damage === 'too_long' ? [months[0], months[2]] : [months[named], months[named + 1]];
  const others = [undefined, undefined, ...Object.keys(ABBREVIATIONS).filter((other) => other !== zone)];
  const timeZone = damage === 'wrong_zone' ? dice.pick(others) : zone;
  if (dice.chance(80)) return { from: first.toISODate(), to: end.minus({ days: 1 }).toISODate(), timeZone };
  const instant = (day: DateTime): string =>
    day
      .setZone(timeZone ?? 'UTC', { keepLocalTime: true })
      .toUTC()
      .toISO();
  // Who declares the wrong midnights need not name their zone, and may end a second before the last.
  const isLoose = damage === 'wrong_zone' && zone !== 'UTC' && dice.chance(50);
  const last = isLoose && dice.chance(50) ? end.minus({ seconds: 1 }) : end;
  return {
    from: instant(first),
    to: instant(last),
    timeZone: damage === 'wrong_zone' && !isLoose ? timeZone : undefined,
  };
}

export function uploadOf(account: Account, index: number): Upload {
  const { dice } = account;
  const layout = dice.pick(LAYOUTS);
  const damage = dice.chance(45) ? dice.pick([...DAMAGES, 'wrong_zone', 'wrong_zone'] as const) : 'none';
  const month = account.month(index);
  const all = linesOf(account, layout, month);
  const cut = 1 + dice.below(all.length + 1);
  const hidden = all.find(({ entry }) => entry.isUndecided)?.entry;
  const filter = dice.chance(50)
    ? ({ entry }: Line) => entry !== hidden
    : ({ entry }: Line) => entry.cents > 0n;
  const kept =
    {
      top_cut: isReport({ layout }) ? all : all.slice(cut),
      tail_cut: all.slice(0, -cut),
      filtered: all.filter(filter),
    }[damage] ?? all;
  let lines = isReport({ layout })
    ? reportLines(account, layout, month, kept, all.length)
    : downloadLines(account, layout, kept);
  if (isReport({ layout }) && damage === 'top_cut')
    lines = lines.slice(1 + dice.below(3), dice.chance(50) ? -3 : undefined);
  if (isReport({ layout }) && damage === 'tail_cut') lines = lines.slice(0, -3);
  return {
    layout,
    damage,
    kept,
    month,
    text: `${lines.join('\r\n')}\r\n`,
    declared: declare(account, index, damage),
  };
}
