import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import PostalMime from 'postal-mime';
import { SaxesParser } from 'saxes';
import { extractAttachments, extractText, getDocumentProxy } from 'unpdf';
import { readDocument } from '#documents';
import { invoiceXml, mailOf, pdfOf } from '#documents/sample';
import { sharedData } from '#testing';
import { elapsedMs, interleave, median, showRatio, showSamples } from '../figures.js';
import { peakMegabytes } from '../gauges.js';
import { deploy, type Measure } from '../rig.js';
import { DOWNSTREAM } from './decisions.js';

type Parse = (bytes: Buffer) => unknown;

const parseXml: Parse = (bytes) => new SaxesParser({ xmlns: true }).write(bytes.toString()).close();

const parsePdf: Parse = async (bytes) => {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  for (const { data } of await extractAttachments(pdf)) await parseXml(Buffer.from(data));
  await extractText(pdf);
  await pdf.loadingTask.destroy();
};

const parseMail: Parse = async (bytes) => {
  for (const { content } of (await PostalMime.parse(bytes)).attachments)
    await parsePdf(Buffer.from(content as ArrayBuffer));
};

function inputs(): [name: string, parse: Parse, files: Buffer[]][] {
  const xml = invoiceXml({ number: 'R-1', seller: 'Alder Print', total: '119.00' });
  const lines = (count: number): string[] => [
    ...Array.from({ length: count }, (_, nth) => `${nth} Ream of A4 paper, 80 g 2 x 3.20 6.40 EUR`),
    'Total 119.00 EUR',
  ];
  const item =
    '<IncludedSupplyChainTradeLineItem><SpecifiedTradeProduct><Name>Ream of A4 paper</Name></SpecifiedTradeProduct></IncludedSupplyChainTradeLineItem>\n';
  const folder = sharedData('e-invoices');
  const samples = (ending: string): Buffer[] =>
    folder
      ? readdirSync(folder)
          .filter((name) => name.endsWith(ending))
          .map((name) => readFileSync(join(folder, name)))
      : [];
  return [
    ['a public e-invoice in XML', parseXml, samples('.xml')],
    ['XML of 9 MB', parseXml, [Buffer.from(xml.replace('<Applicable', `${item.repeat(60_000)}<Applicable`))]],
    ['a public e-invoice in a PDF', parsePdf, samples('.pdf')],
    ['a PDF of 200 pages', parsePdf, [pdfOf(lines(7_199), xml)]],
    [
      'an e-mail with a PDF',
      parseMail,
      Array<Buffer>(10).fill(mailOf('<p>Your bill</p>', { 'bill.pdf': pdfOf(lines(30), xml) })),
    ],
  ];
}

/** Reading, against the libraries' parsing alone; and the whole request, which also hashes, carries and stores the file. */
export const documents: Measure = async (rig, atEnd) => {
  const outlay = await deploy(rig, atEnd, DOWNSTREAM);
  const agent = await outlay.newAgent();
  // It also loads what PDF.js needs.
  await readDocument(pdfOf([]));
  const upload: Parse = (bytes) =>
    agent.api.must('POST', '/v1/documents', Buffer.concat([bytes, Buffer.from(`\n<!--${randomUUID()}-->`)]));
  for (const [name, parse, files] of inputs().filter(([, , each]) => each.length > 0)) {
    const timed = (work: Parse) => async (): Promise<number> =>
      (await elapsedMs(async () => {
        for (const file of files) await work(file);
      })) / files.length;
    const samples = await interleave(rig.rounds, {
      parser: timed(parse),
      read: timed(readDocument),
      upload: timed(upload),
    });
    console.log(`  ${name}`);
    showSamples(samples, 'ms');
    showRatio('reading, against its parser', samples.read, samples.parser, { atMost: 2 });
    console.log(
      `  the whole request takes ${(median(samples.upload) / median(samples.parser)).toFixed(2)} times as long as the parser`,
    );
  }
  console.log(
    `  mandate-policy at its peak: ${Math.round(peakMegabytes(outlay.replica('mandate-policy').pid))} MB`,
  );
};
