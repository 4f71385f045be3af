import iconv from 'iconv-lite';
import { DateTime } from 'luxon';
import type { AccountMapping } from '#contracts';
import { formatAmount } from '#money';
import { Problem, type Period } from '#service';
import type { Booking } from './bookings.js';

const pairs = (name: string, count: number): string[] =>
  Array.from({ length: count }, (_unused, at) => [
    `${name} – Art ${at + 1}`,
    `${name} – Inhalt ${at + 1}`,
  ]).flat();

/** The fields of a booking in version 9 of the format, which DATEV reads by their places. */
const FIELDS = [
  'Umsatz (ohne Soll/Haben-Kz);Soll/Haben-Kennzeichen;WKZ Umsatz;Kurs;Basisumsatz;WKZ Basisumsatz;Konto',
  'Gegenkonto (ohne BU-Schlüssel);BU-Schlüssel;Belegdatum;Belegfeld 1;Belegfeld 2;Skonto;Buchungstext;Postensperre',
  'Diverse Adressnummer;Geschäftspartnerbank;Sachverhalt;Zinssperre;Beleglink',
  ...pairs('Beleginfo', 8),
  'KOST1 – Kostenstelle;KOST2 – Kostenstelle;Kost Menge;EU-Land u. USt-IdNr.;EU-Steuersatz;Abw. Versteuerungsart',
  'Sachverhalt L+L;Funktionsergänzung L+L;BU 49 Hauptfunktionstyp;BU 49 Hauptfunktionsnummer;BU 49 Funktionsergänzung',
  ...pairs('Zusatzinformation', 20),
  'Stück;Gewicht;Zahlweise;Forderungsart;Veranlagungsjahr;Zugeordnete Fälligkeit;Skontotyp;Auftragsnummer;Buchungstyp',
  'USt-Schlüssel (Anzahlungen);EU-Mitgliedstaat (Anzahlungen);Sachverhalt L+L (Anzahlungen);EU-Steuersatz (Anzahlungen)',
  'Erlöskonto (Anzahlungen);Herkunft-Kz;Leerfeld;KOST-Datum;SEPA-Mandatsreferenz;Skontosperre;Gesellschaftername',
  'Beteiligtennummer;Identifikationsnummer;Zeichnernummer;Postensperre bis;Bezeichnung;Kennzeichen;Festschreibung',
  'Leistungsdatum;Datum Zuord.;Fälligkeit;Generalumkehr;Steuersatz;Land',
].flatMap((names) => names.split(';'));

const encoded = (fields: readonly string[]): Buffer =>
  iconv.encode(`${fields.join(';')}\r\n`, 'windows-1252');

/** Advisers open these files in spreadsheets too, so no text begins as a formula does. */
const text = (value: string, maxChars = 210): string =>
  `"${value
    .normalize()
    .replace(/^[=+\-@]/, "'$&")
    .slice(0, maxChars)
    .replaceAll('"', '""')}"`;

/** DATEV matches open items by this field, and takes few signs in it. */
const voucherNumberOf = (invoice: string): string =>
  invoice.replace(/[^A-Za-z0-9$&%*+\-/]/g, '').replace(/^[+-]+/, '');

function assertNumbers({ rules = [], paypalByCurrency = {}, datev, ...accounts }: AccountMapping): void {
  const all = [
    ...Object.values<string>(accounts),
    ...Object.values(paypalByCurrency),
    ...rules.map(({ account }) => account),
  ];
  const other = all.find((account) => !/^\d{1,9}$/.test(account));
  if (other !== undefined)
    throw Problem.conflict(`DATEV's accounts are numbers, and the mapping has ${JSON.stringify(other)}.`);
}

/** A booking's day has no year, so a batch must lie within one financial year. */
export function datevHeader(
  mapping: AccountMapping,
  { from, to, timeZone: zone }: Period,
  nowMs: number,
): Buffer {
  assertNumbers(mapping);
  const {
    consultant = '1001',
    client = '1',
    yearBegins = '01-01',
    accountDigits = '4',
  } = mapping.datev ?? {};
  const [first, last, now] = [from, to - 1, nowMs].map((ms) => DateTime.fromMillis(ms, { zone })) as [
    DateTime,
    DateTime,
    DateTime,
  ];
  const inSameYear = DateTime.fromISO(`${first.year}-${yearBegins}`, { zone });
  const year = inSameYear <= first ? inSameYear : inSameYear.minus({ years: 1 });
  if (last >= year.plus({ years: 1 }))
    throw Problem.invalidField(
      'to',
      `must be before ${year.plus({ years: 1 }).toISODate()}, since a DATEV batch holds one financial year`,
    );
  const [begins = '', since = '', until = ''] = [year, first, last].map((day) => day.toFormat('yyyyMMdd'));
  const header = [
    ...[
      '"EXTF"',
      '700',
      '21',
      '"Buchungsstapel"',
      '9',
      now.toFormat('yyyyMMddHHmmssSSS'),
      '',
      '"RE"',
      '"Outlay"',
      '""',
    ],
    ...[consultant, client, begins, accountDigits, since, until, '"PayPal"', '""'],
    // For the financial accounts, and not locked, so that the adviser can still move what is in suspense.
    ...['1', '', '0', '"EUR"', '', '""', '', '', '""', '', '', '""', '""'],
  ];
  return Buffer.concat([encoded(header), encoded(FIELDS)]);
}

export function datevLine(booking: Booking): Buffer {
  const { cents, currency, what, counterparty, paypalId, paymentId, invoice } = booking;
  const given: Readonly<Record<string, string>> = {
    // With two decimals in every currency.
    'Umsatz (ohne Soll/Haben-Kz)': formatAmount(cents < 0n ? -cents : cents, 'EUR').replace('.', ','),
    'Soll/Haben-Kennzeichen': cents < 0n ? '"H"' : '"S"',
    'WKZ Umsatz': text(currency),
    Konto: booking.paypalAccount,
    'Gegenkonto (ohne BU-Schlüssel)': booking.account,
    Belegdatum: booking.time.toFormat('ddMM'),
    'Belegfeld 1': text(voucherNumberOf(invoice), 36),
    Buchungstext: text(counterparty ? `${what}: ${counterparty}` : what, 60),
    ...(paypalId && { 'Beleginfo – Art 1': '"PayPal"', 'Beleginfo – Inhalt 1': text(paypalId) }),
    ...(paymentId && { 'Beleginfo – Art 2': '"Outlay"', 'Beleginfo – Inhalt 2': text(paymentId) }),
    ...(invoice && { 'Beleginfo – Art 3': '"Invoice"', 'Beleginfo – Inhalt 3': text(invoice) }),
    Festschreibung: '0',
  };
  return encoded(FIELDS.map((name) => given[name] ?? ''));
}
