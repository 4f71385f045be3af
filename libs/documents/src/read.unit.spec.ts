import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeWith, natively, sharedData } from '#testing';
import { invoiceXml, mailOf, pdfOf } from './sample.js';

// Outside Jest's sandbox, as PDF.js checks its buffers' classes.
const { readDocument } = await natively('../../documents/dist/index.js');
const read = (file) => readDocument(Buffer.from(file));

const BILL = { number: 'R-7', seller: 'Alder Print Ltd', total: '119.00' };
const XML = invoiceXml(BILL);
const PDF = pdfOf(['Alder Print Ltd', 'Total 119,00 EUR'], XML);
const READ = {
  number: 'R-7',
  kind: 'invoice',
  currency: 'EUR',
  amountDue: '119.00',
  seller: 'Alder Print Ltd',
};
const edited = (pdf: Buffer, from: string, to: string) =>
  Buffer.from(pdf.toString('latin1').replace(from, to), 'latin1');

const SAMPLES = sharedData('e-invoices');
describeWith({ 'shared data': SAMPLES })('public e-invoices', () => {
  it('give their listed values, and each PDF shows its total', async () => {
    const [, ...rows] = readFileSync(join(SAMPLES, 'expected.tsv'), 'utf8').trim().split('\n');
    expect(rows.length).toBeGreaterThan(20);
    for (const row of rows) {
      const [file, number, typeCode, currency, amountDue, dueDate, means] = row.split('\t');
      const kind = typeCode === '381' ? 'credit_note' : 'invoice';
      const invoice = {
        number,
        typeCode,
        kind,
        currency,
        amountDue,
        dueDate: dueDate || null,
        paymentMeans: means ? [means] : [],
      };
      expect([file, await read(readFileSync(join(SAMPLES, file)))]).toMatchObject([
        file,
        { invoice, hidesTotal: false },
      ]);
    }
  });
});

describe('an e-invoice', () => {
  const undeclared = XML.replace(/<\?.*\n/, '');
  it.each([
    ['with a byte-order mark and CRLF', `\ufeff${XML.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', Buffer.from(`\ufeff${XML}`, 'utf16le')],
    ['after blank lines', `\n\n${XML}`],
    ['with other prefixes', XML.replaceAll('rsm', 'x')],
    ['with a sign and more zeros', XML.replaceAll('119.00', ' +0119.0000 ')],
    ['with CDATA', XML.replace('R-7', '<![CDATA[R-]]>7')],
    [
      "in Peppol's envelope",
      `<StandardBusinessDocument xmlns="urn:x"><Header/>${undeclared}</StandardBusinessDocument>`,
    ],
    [
      'with a foreign element of the same name',
      XML.replace('<TypeCode>', '<ID xmlns="urn:x">9</ID><TypeCode>'),
    ],
    ['after many comments', `${'<!-- a -->\n'.repeat(900)}${undeclared}`],
    [
      'in an e-mail with long headers',
      `X-Trace: ${'a\r\n '.repeat(2_000)}b\r\n${mailOf('', { 'a.pdf': PDF })}`,
    ],
    [
      'in an e-mail with other files that cannot be read',
      mailOf('', { 'a.pdf': PDF, 'b.pdf': PDF.subarray(0, 99), 'c.htm': Buffer.from('<br>Bye') }),
    ],
    ['in a PDF', PDF],
    ['in a PDF with bytes before and after it', Buffer.concat([Buffer.from('\n\n'), PDF, Buffer.alloc(900)])],
    ['in an e-mail, as a PDF and beside it', mailOf('Hello', { 'a.pdf': PDF, 'a.xml': Buffer.from(XML) })],
    ['in a forwarded e-mail', mailOf('FYI', { 'a.eml': mailOf('Hello', { 'a.pdf': PDF }) })],
  ])('is read %s', async (_how, file) =>
    expect(await read(file)).toMatchObject({ invoice: READ, hidesTotal: false }),
  );

  it('is read in the encoding that it declares', async () => {
    const xml = invoiceXml({ ...BILL, seller: 'Müller' }).replace('UTF-8', 'ISO-8859-1');
    expect((await read(Buffer.from(xml, 'latin1'))).invoice.seller).toBe('Müller');
  });

  it.each([
    ['shows another', pdfOf(['Total 19.00 EUR'], XML)],
    ['has no text', pdfOf([], XML)],
    ['shows it in letters too small to read', edited(PDF, '/F 12 Tf', '/F .5 Tf')],
    ['lies beside the XML', mailOf('', { 'a.pdf': pdfOf(['R-7: 19.00 EUR']), 'a.xml': Buffer.from(XML) })],
    ['came by e-mail', mailOf('119.00 EUR', { 'a.pdf': pdfOf(['Total 19.00 EUR'], XML) })],
  ])('hides its total in a PDF that %s', async (_how, file) =>
    expect((await read(file)).hidesTotal).toBe(true),
  );
});

describe('any other file', () => {
  it('gives the text of an e-mail and of its attachments, and says what it could not read', async () => {
    const files = { 'bill.pdf': pdfOf(['Invoice 88: 24.00 EUR']), 'terms.docx': Buffer.from('PK\x03\x04\0') };
    expect(await read(mailOf('<p>Dear&nbsp;Ada<s>9.00</s></p>', files))).toMatchObject({
      mediaType: 'message/rfc822',
      invoice: null,
      text: expect.stringMatching(/Your bill\s+Dear Ada\s+Invoice 88: 24.00 EUR$/),
      notices: [expect.stringContaining('terms.docx')],
    });
  });

  it.each([pdfOf([]), Buffer.from('\x89PNG\r\n\0', 'latin1')])('says that a scan has no text', async (file) =>
    expect(await read(file)).toMatchObject({ hasText: false, notices: [expect.stringContaining('scan')] }),
  );

  it('reads the euro sign of an e-mail from Windows', async () => {
    const mail = 'Subject: Bill\nContent-Type: text/plain; charset=windows-1252\n\nTotal \x80120';
    expect((await read(Buffer.from(mail, 'latin1'))).text).toContain('€120');
  });

  it("keeps a PDF's columns apart", async () => {
    const columns = edited(pdfOf(['VAT 19'], XML), "(VAT 19) '", '(19) Tj 60 0 Td (119,00) Tj');
    expect(await read(columns)).toMatchObject({ text: '19\t119,00', hidesTotal: false });
  });

  it.each([
    ['text/plain', 'From: shop@example.com\nTotal: 5.00'],
    ['text/plain', '<shop@example.com> 5.00'],
    ['text/html', '<span>5.00<br></span>'],
    ['text/plain', `paypal${' \n'.repeat(200_000)}5.00`],
  ])('takes a file for %s', async (mediaType, file) =>
    expect(await read(file)).toMatchObject({ mediaType, text: expect.stringContaining('5.00') }),
  );

  it('keeps the start and the end of a long text', async () => {
    const { text } = await read(`First ${'é '.repeat(200_000)}Last`);
    expect([text.slice(0, 5), text.slice(-4), Buffer.byteLength(text) <= 128 * 1024]).toEqual([
      'First',
      'Last',
      true,
    ]);
  });

  it.each([
    ['Please pay by PayPal to Pay@Alder.example.', ['pay@alder.example']],
    ['Zahlung per PayPal an:\n  kasse@alder.example', ['kasse@alder.example']],
    ['Send it to x@alder.example via PayPal', ['x@alder.example']],
    ['Or use https://paypal.me/alder', ['paypal.me/alder']],
    ['Pay at paypal@alder.example', ['paypal@alder.example']],
    ['E-Mail: info@alder.example PayPal: pay@alder.example', ['pay@alder.example']],
    ['PayPal: a@alder.example or b@alder.example', ['a@alder.example', 'b@alder.example']],
    ['Our PayPal account has changed. Please send the money to new@alder.example', ['new@alder.example']],
    ['Payment method: PayPal\nE-mail: customer@example.com', []],
    ['Per Überweisung oder PayPal. Bei Fragen: hilfe@alder.example', []],
    ['We take PayPal. Questions go to help@alder.example', []],
    ['PayPal sent this from service@paypal.com', []],
    ['Write to help@alder.example', []],
  ])('finds the PayPal addresses in %j', async (note, paypalAddresses) => {
    for (const file of [note, invoiceXml({ ...BILL, note })])
      expect(await read(file)).toMatchObject({ paypalAddresses });
  });
});

const LOCK = `/Encrypt << /Filter /Standard /V 1 /R 2 /P -44 /O (${'o'.repeat(32)}) /U (${'u'.repeat(32)}) >> /ID [(a) (a)] /Root`;
const mailsInMails = (depth: number): Buffer => mailOf('', depth ? { 'a.eml': mailsInMails(depth - 1) } : {});

it.each([
  ['damaged', 'cut off', XML.slice(0, -40)],
  ['damaged', 'cut off', PDF.subarray(0, -200)],
  ['damaged', 'The PDF is damaged', '%PDF-1.7\nnothing\n%%EOF'],
  ['damaged', 'factur-x.xml', pdfOf(['119.00'], XML.slice(0, -40))],
  ['damaged', 'holds no UBL or CII', pdfOf(['119.00'], '<other/>')],
  ['damaged', 'no amount due', XML.replaceAll('DuePayable', 'Other')],
  ['damaged', 'whole cents', XML.replaceAll('119.00', '119,00')],
  ['damaged', 'not a date', invoiceXml({ ...BILL, dueDate: '20270230' })],
  ['damaged', 'must be text', XML.replace('R-7', 'R<b/>-7')],
  [
    'ambiguous',
    'amount due twice',
    XML.replace('<DuePay', '<DuePayableAmount>1.00</DuePayableAmount><DuePay'),
  ],
  ['ambiguous', 'USD', XML.replace('<DuePayableAmount', '<DuePayableAmount currencyID="USD"')],
  [
    'ambiguous',
    'several',
    mailOf('', { 'a.pdf': PDF, 'b.xml': Buffer.from(invoiceXml({ ...BILL, number: 'R-8' })) }),
  ],
  ['encrypted', 'password', edited(PDF, '/Root', LOCK)],
  ['encrypted', 'a.pdf', mailOf('', { 'a.pdf': edited(PDF, '/Root', LOCK) })],
  ['encrypted', 'e-mail', 'From: a@b.example\nContent-Type: multipart/encrypted; boundary=a\n\n--a--'],
  ['too_large', 'nested', `<a xmlns="urn:x">${'<a>'.repeat(100_000)}`],
  ['too_large', 'nested', `<html>${'<div>'.repeat(100_000)}`],
  ['too_large', 'deep', mailsInMails(6)],
  ['too_large', 'pages', pdfOf(Array(36 * 501).fill(''))],
  ['unsupported', 'entities', '<!DOCTYPE a [<!ENTITY b SYSTEM "file:///nothing">]><a>&b;</a>'],
  ['unsupported', 'as a form', `--b\r\nContent-Disposition: form-data; name="file"\r\n\r\n${XML}\r\n--b--`],
  ['unsupported', 'none of them', 'PK\x03\x04\0\0'],
])('refuses a file as %s, saying "%s"', async (reason, words, file) => {
  const { reason: given, message } = await read(file).catch((error) => error);
  expect([given, message]).toEqual([reason, expect.stringContaining(words)]);
});
