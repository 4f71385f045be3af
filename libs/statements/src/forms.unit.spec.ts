import { truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { strToU8, zipSync } from 'fflate';
import writeXlsxFile from 'write-excel-file/node';
import { STATEMENT_LIMITS } from './index.js';
import { ACTIVITY, csv, read, readPath, withFile } from './read.fixture.js';

const [HEADER, ...ROWS] = ACTIVITY;
const CLEAN = csv(ACTIVITY);
const AMOUNT = /^-?[\d,]+\.\d\d$/;

const zipOf = (files: Record<string, string | Uint8Array>): Buffer =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(files).map(([name, file]) => [name, typeof file === 'string' ? strToU8(file) : file]),
      ),
    ),
  );

/** As a spreadsheet holds it: amounts are numbers, and dates and times are numbers with a format. */
function typedWorkbook(): Promise<Buffer> {
  const cellOf = (text: string) => {
    const [, day, month, year] = /^(\d\d)\/(\d\d)\/(\d{4})$/.exec(text) ?? [];
    if (year) return { type: Date, value: new Date(`${year}-${month}-${day}`), format: 'dd/mm/yyyy' };
    if (/^\d\d:/.test(text))
      return { type: Number, value: Date.parse(`1970-01-01T${text}Z`) / 86_400_000, format: 'hh:mm:ss' };
    if (AMOUNT.test(text)) return { type: Number, value: Number(text.replace(',', '')) };
    return text === '' ? null : { value: text };
  };
  return writeXlsxFile([
    [{ value: 'PayPal, January' }],
    [],
    ...ACTIVITY.map((row) => row.map(cellOf)),
  ]).toBuffer();
}

it('reads a clean Activity download', async () => {
  const { items, ...summary } = await read(CLEAN);
  expect(items).toMatchObject([
    { kind: 'payment', amount: '2000.00', name: 'Müller; Söhne' },
    {
      transactionId: '2BB00000000000002',
      kind: 'payment',
      state: 'done',
      at: '2026-01-14T22:30:05.000Z',
      amount: '-1120.50',
      currency: 'EUR',
      accounts: ['cafe@example.com'],
      relatedId: '1AA00000000000001',
      labels: ['INV-7', 'order 9'],
      name: 'Café "€", Œuvres',
    },
    { kind: 'withdrawal', state: 'pending', at: '2026-01-19T23:15:00.000Z' },
  ]);
  expect(summary).toMatchObject({
    rows: 3,
    problems: [],
    incomplete: null,
    span: { first: '2026-01-03T08:00:00.000Z' },
  });
});

it.each<[string, () => string | Uint8Array | Promise<Buffer>]>([
  ['semicolons', () => csv(ACTIVITY, ';')],
  ['tabs', () => csv(ACTIVITY, '\t', '\n')],
  ['carriage returns alone, and none at the end', () => csv(ACTIVITY, ',', '\r').trim()],
  ['a byte-order mark', () => `\uFEFF${CLEAN}`],
  ['UTF-16', () => Buffer.from(`\uFEFF${csv(ACTIVITY, '\t')}`, 'utf16le')],
  ['big-endian UTF-16 without a mark', () => Buffer.from(CLEAN, 'utf16le').swap16()],
  ['Windows-1252', () => Buffer.from(CLEAN.replace('€', '\x80').replace('Œ', '\x8c'), 'latin1')],
  ['title rows', () => `sep=;\nPayPal, all activity, January\nExported 31/01/2026\n\n${csv(ACTIVITY, ';')}`],
  ['empty rows', () => csv([HEADER, [], ROWS[0], ['', '', ''], ROWS[1], ROWS[2], [' ']])],
  [
    'padded names and a trailing comma',
    () => csv([HEADER.map((name) => ` ${name}`), ...ROWS].map((row) => [...row, ''])),
  ],
  ['its columns in another order', () => csv(ACTIVITY.map((row) => row.toReversed()))],
  ['a NUL in a name', () => CLEAN.replace('Söhne', 'Sö\0hne')],
  ['two files joined', () => csv([HEADER, ROWS[0], HEADER, ROWS[1], ROWS[2]])],
  ['gzip', () => gzipSync(CLEAN)],
  [
    'a zip of several parts',
    () =>
      zipOf({
        'part10.csv': csv([HEADER, ROWS[2]]),
        'part9.csv': csv(ACTIVITY.slice(0, 3)),
        '__MACOSX/._part9.csv': '\0\0\0\0',
      }),
  ],
  [
    'xlsx, with every cell as text',
    () => writeXlsxFile(ACTIVITY.map((row) => row.map((value) => ({ value })))).toBuffer(),
  ],
  ['xlsx, with numbers, dates and a title', typedWorkbook],
  ['xlsx in a zip', async () => zipOf({ 'january.xlsx': await typedWorkbook() })],
])('gives the same result for %s', async (_form, make) => {
  expect(await read(await make())).toEqual(await read(CLEAN));
});

it.each([
  [
    'German',
    'Datum|Uhrzeit|Zeitzone|Name|Typ|Status|Währung|Brutto|Gebühr|Netto|Empfänger E-Mail-Adresse|Transaktionscode|Zugehöriger Transaktionscode|Rechnungsnummer|Zollnummer|Guthaben',
    'Website-Zahlung|Allgemeine Zahlung|Allgemeine Abbuchung|Abgeschlossen|Ausstehend',
  ],
  [
    'French',
    "Date|Heure|Fuseau horaire|Nom|Type|État|Devise|Avant commission|Commission|Net|À l'adresse email|Numéro de transaction|Numéro de la transaction de référence|Numéro de facture|Numéro de client|Solde",
    'Paiement sur site marchand|Paiement standard|Virement standard|Terminé|En attente',
  ],
  [
    'Spanish',
    'Fecha|Hora|Zona horaria|Nombre|Tipo|Estado|Divisa|Bruto|Comisión|Neto|Correo electrónico del destinatario|Id. de transacción|Id. de referencia de trans.|Número de factura|Número personalizado|Saldo',
    'Pago en sitio web|Pago general|Retirada general|Completado|Pendiente',
  ],
  [
    'Italian',
    'Data|Orario|Fuso orario|Nome|Tipo|Stato|Valuta|Lordo|Tariffa|Netto|Indirizzo email destinatario|Codice transazione|Codice transazione di riferimento|N° ordine commerciante|Numero personalizzato|Saldo',
    'Pagamento su sito web|Pagamento generico|Prelievo generico|Completata|In sospeso',
  ],
  [
    'Portuguese',
    'Data|Hora|Fuso horário|Nome|Tipo|Status|Moeda|Valor bruto|Tarifa|Líquido|Para e-mail|ID da transação|ID txn. de referência|Número da fatura|Número personalizado|Saldo',
    'Pagamento no site|Pagamento geral|Retirada geral|Concluído|Pendente',
  ],
])('gives the same result in %s, with decimal commas', async (language, header, words) => {
  const english = ['Website Payment', 'General Payment', 'General Withdrawal', 'Completed', 'Pending'];
  const translate = (cell: string): string => words.split('|')[english.indexOf(cell)] ?? cell;
  const thousands = language === 'French' ? '\u00a0' : '.';
  const spell = (cell: string): string =>
    AMOUNT.test(cell) ? cell.replace(/[,.]/g, (mark) => (mark === '.' ? ',' : thousands)) : translate(cell);
  const clean = await read(CLEAN);
  expect(await read(csv([header.split('|'), ...ROWS.map((row) => row.map(spell))]))).toEqual({
    ...clean,
    items: clean.items.map((row) => ({ ...row, description: translate(row.description) })),
  });
});

it('keeps letters and rows whole across the pieces of a long file', async () => {
  const name = `${'請€'.repeat(40)}\nsecond line`;
  const rows = Array.from({ length: 2_500 }, (_, index) => [
    '2026-01-14',
    '10:00:00',
    'GMT',
    name,
    'Payment',
    'EUR',
    '-1.00',
    `ID${index}`,
  ]);
  const header = ['Date', 'Time', 'TimeZone', 'Name', 'Type', 'Currency', 'Gross', 'Transaction ID'];
  const { items, problems } = await read(csv([header, ...rows, ['Total']]));
  expect([items.length, new Set(items.map((row) => row.name))]).toEqual([2_500, new Set([name])]);
  expect(problems).toEqual([{ line: 5_002, message: expect.stringContaining('If it is a total') }]);
});

it.each<[string, string | Uint8Array, string]>([
  [
    'an unknown header after a byte-order mark',
    '\uFEFFDatum,Tijd,Soort\n14-01-2026,10:00:00,Betaling\n',
    'No PayPal header',
  ],
  ['rows without a header', csv(ROWS), 'No PayPal header'],
  ['blank lines alone', '\r\n\r\n', 'The file is empty'],
  ['two gross columns', csv([[...HEADER, 'Gross']]), '"Gross" twice'],
  ['a file cut off in a cell', CLEAN.slice(0, -6), 'line 4 is never closed'],
  ['a PDF', '%PDF-1.7\n', 'This is a PDF'],
  ['an old Excel file', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'Save it as .xlsx'],
  ['a picture', Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'), 'This is not text'],
  ['a zip that is cut off', zipOf({ 'a.csv': CLEAN }).subarray(0, 200), 'damaged or cut off'],
  [
    'a zip in a zip',
    zipOf({ 'inner.zip': zipOf({ 'a.csv': CLEAN }) }),
    'In "inner.zip": This archive cannot be read',
  ],
  [
    'a zip with rows that have no header',
    zipOf({ 'a.csv': CLEAN, 'b.csv': csv(ROWS) }),
    'In "b.csv": No PayPal header',
  ],
])('refuses %s, and names the cause', async (_name, file, cause) => {
  await expect(read(file)).rejects.toThrow(cause);
});

describe('limits', () => {
  const tooLarge = (cause: string) => ({ isTooLarge: true, message: expect.stringContaining(cause) });

  /** Its directory states this size. Unpacking it would end in "damaged" instead. */
  function zipStating(size: number): Buffer {
    const zip = zipOf({ 'a.csv': CLEAN });
    zip.writeUInt32LE(size, zip.lastIndexOf('PK\x01\x02') + 24);
    return zip;
  }

  it('refuses a file by its size', async () => {
    const reading = withFile(CLEAN, (path) => {
      truncateSync(path, STATEMENT_LIMITS.bytes + 1);
      return readPath(path);
    });
    await expect(reading).rejects.toMatchObject(tooLarge('The file holds more than the limit of 200 MiB'));
  });

  it('refuses a zip by the size that it states, and holds it to that size', async () => {
    await expect(read(zipStating(STATEMENT_LIMITS.bytes + 1))).rejects.toMatchObject(
      tooLarge('unpacks to more than'),
    );
    await expect(read(zipStating(10))).rejects.toThrow('damaged');
  });

  it('refuses a gzip before reading a row', async () => {
    const megabyte = gzipSync(Buffer.alloc(2 ** 20, 'x'));
    await expect(read(Buffer.concat(Array(201).fill(megabyte)))).rejects.toMatchObject(
      tooLarge('unpacks to more than'),
    );
  });

  it('refuses a zip of too many files', async () => {
    const files = Array.from({ length: STATEMENT_LIMITS.members + 1 }, (_, index) => [`${index}.csv`, '']);
    await expect(read(zipOf(Object.fromEntries(files)))).rejects.toMatchObject(tooLarge('1000 files'));
  });

  it.each(['x', ','])('refuses an endless row of %s', async (filler) => {
    await expect(read(CLEAN + filler.repeat(300_000))).rejects.toThrow(
      'line 5 is longer than 65536 characters',
    );
  });

  it('lists the first hundred problems, and counts all', async () => {
    const { problems, problemCount } = await read(CLEAN + 'A note\n'.repeat(150));
    expect([problems.length, problemCount]).toEqual([100, 150]);
  });
});

// A detector that is left to choose takes these for Windows-1250 or Shift_JIS.
describe.each([
  [
    'English',
    'Date,Time,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,To Email Address,Transaction ID',
    'General Payment,Completed',
  ],
  [
    'French',
    "Date,Heure,Fuseau horaire,Nom,Type,État,Devise,Avant commission,Commission,Net,À l'adresse email,Numéro de transaction",
    'Paiement standard,Terminé',
  ],
])('a statement in %s and Windows-1252', (_language, header, typeAndStatus) => {
  it.each(['Møller ApS', 'José Muñoz', 'Hélène Lefèvre', 'Bäckerei Schröder'])(
    'keeps %s and the address',
    async (name) => {
      const row = `14/12/2026,10:00:00,CET,${name},${typeAndStatus},EUR,-10.00,0.00,-10.00,shop@example.com,5TY01000000AB1234`;
      const { items } = await read(Buffer.from(`${header}\r\n${row}\r\n`, 'latin1'));
      expect(items).toMatchObject([{ name, accounts: ['shop@example.com'] }]);
    },
  );
});
