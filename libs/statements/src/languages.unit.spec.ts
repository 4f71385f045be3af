import { readFileSync } from 'node:fs';
import { strToU8, zipSync } from 'fflate';
import iconv from 'iconv-lite';
import { EVENT_CODES } from './codes.js';
import { ACTIVITY, csv, read } from './read.fixture.js';
import { TYPE_NAMES } from './rows/type-names/index.js';
import { dictionary } from './words.js';

const SHANGHAI = { timeZone: 'Asia/Shanghai' };
const sample = (name: string): string =>
  readFileSync(new URL(`../samples/${name}.csv`, import.meta.url), 'utf8').replace('\uFEFF', '');

const TRADITIONAL = `日期,時間,時區,名稱,類型,狀態,幣別,總額,手續費,淨額,收件者電子郵件地址,交易 ID,餘額,對餘額的影響
2025/11/13,下午 03:00:00,CST,範例商店,快速結帳付款,已完成,TWD,-600,0,-600,shop@example.com,7GV10000AA0000071,400,扣款
2025/11/14,上午 12:30:00,CST,範例商店,一般付款,已拒絕,TWD,-50,0,-50,shop@example.com,7GV10000AA0000072,400,備忘
2025/11/15,09:00:00,CST,,一般提領,處理中,TWD,-400,0,-400,,7GV10000AA0000073,0,扣款
`;

it.each([
  ['pt-statement', ['payment done -70.00 BRL', 'withdrawal done -900.00 BRL']],
  [
    'fr-mass-payment-and-holds',
    ['payment done -25.00 EUR', 'hold pending -10.00 EUR', 'hold pending -8.00 EUR'],
  ],
  ['zh-activity', ['payment done -20.00 USD']],
])('reads %s', async (name, rows) => {
  const { items, problems, incomplete } = await read(sample(name), SHANGHAI);
  const found = items.map(({ kind, state, amount, currency }) => `${kind} ${state} ${amount} ${currency}`);
  expect([found, problems, incomplete]).toEqual([rows, [], null]);
});

it('reads traditional Chinese, with its halves of the day', async () => {
  expect(await read(TRADITIONAL, SHANGHAI)).toMatchObject({
    problems: [],
    incomplete: null,
    items: [
      { kind: 'payment', at: '2025-11-13T07:00:00.000Z', amount: '-600', accounts: ['shop@example.com'] },
      { kind: 'memo', state: 'failed', at: '2025-11-13T16:30:00.000Z' },
      { kind: 'withdrawal', state: 'pending' },
    ],
  });
});

it.each([
  ['gbk', sample('zh-activity')],
  ['big5', TRADITIONAL],
  ['windows-1252', sample('pt-statement')],
])('reads a file alike in %s', async (encoding, text) => {
  expect(await read(iconv.encode(text, encoding), SHANGHAI)).toEqual(await read(text, SHANGHAI));
});

it('gives no name two meanings', () => {
  const meanings = new Map<string, string>();
  const lists = [...EVENT_CODES.map(({ meaning, names }) => ({ [meaning]: names })), ...TYPE_NAMES];
  const entries = lists.flatMap((list) =>
    Object.entries(list).flatMap(([meaning, names]) => [...dictionary({ [meaning]: names })]),
  );
  for (const [key, meaning] of entries) meanings.set(key, meaning);
  expect(entries.filter(([key, meaning]) => meanings.get(key) !== meaning)).toEqual([]);
});

describe('an unknown language', () => {
  const row = '2025. 09. 15.|10:00:00|CEST|Shop|x|x|EUR|-2,00|0,00|-2,00|7GV10000AA0000051'.split('|');
  const HUNGARIAN = 'Dátum|Idő|Időzóna|Név|Típus|Állapot|Pénznem|Bruttó|Díj|Nettó|Tranzakcióazonosító';

  it.each([
    sample('sv-activity').split(/\r?\n/)[0].replaceAll('"', '').replaceAll(',', '|'),
    'Dato|Tid|Tidszone|Navn|Type|Status|Valuta|Brutto|Gebyr|Netto|Transaktions-id',
    'Datum|Čas|Časové pásmo|Název|Typ|Stav|Měna|Brutto|Poplatek|Netto|ID transakce',
    'Data|Hora|Zona horària|Nom|Tipus|Estat|Moneda|Brut|Comissió|Net|ID de transacció',
    'Дата|Время|Часовой пояс|Имя|Тип|Статус|Валюта|Брутто|Комиссия|Нетто|Номер операции',
    '날짜|시간|시간대|이름|유형|상태|통화|총액|수수료|순액|거래 ID',
    HUNGARIAN,
  ])('is refused as one, with its headings and the remedy: %s', async (header) => {
    const headings = header.split('|');
    for (const file of [csv([headings, row]), csv([['PayPal'], headings, row], ';'), csv([headings], '\t')]) {
      const { message } = await read(file).catch((error) => error);
      expect(message).toMatch(/are in an unknown language.+Set the PayPal account's language/);
      expect(message).toContain(`"${headings.join('", "')}"`);
      expect(message).not.toContain('missing');
    }
  });

  it('is not taken for a cover sheet beside a file that can be read', async () => {
    const files = { 'a.csv': strToU8(csv(ACTIVITY)), 'b.csv': strToU8(csv([HUNGARIAN.split('|'), row])) };
    await expect(read(zipSync(files))).rejects.toThrow(/In "b.csv".+unknown language/);
  });

  it('is not blamed for a column that a known one lacks', async () => {
    const file = sample('pt-statement').replace('ID da transação', 'Observação');
    await expect(read(file)).rejects.toThrow(/transaction id column is missing.+"Observação"/);
  });
});
