// Bills that the demo, the benchmark and tests make. Their values must be ASCII, and hold no brackets.

export interface SampleInvoice {
  readonly number: string;
  readonly seller: string;
  readonly total: string;
  readonly currency?: string;
  readonly typeCode?: string;
  readonly means?: string;
  readonly note?: string;
  /** As `20270301`. */
  readonly dueDate?: string;
}

/** In CII, with few more fields than Factur-X's smallest profile. */
export function invoiceXml({
  number,
  seller,
  total,
  currency = 'EUR',
  typeCode = '380',
  means = '58',
  note = '',
  dueDate = '',
}: SampleInvoice): string {
  const standard = 'urn:un:unece:uncefact:data:standard';
  return `<?xml version="1.0" encoding="UTF-8"?>
<rsm:CrossIndustryInvoice xmlns:rsm="${standard}:CrossIndustryInvoice:100" xmlns:udt="${standard}:UnqualifiedDataType:100"
  xmlns="${standard}:ReusableAggregateBusinessInformationEntity:100">
<rsm:ExchangedDocument><ID>${number}</ID><TypeCode>${typeCode}</TypeCode><IncludedNote><Content>${note}</Content></IncludedNote></rsm:ExchangedDocument>
<rsm:SupplyChainTradeTransaction>
<ApplicableHeaderTradeAgreement><SellerTradeParty><Name>${seller}</Name></SellerTradeParty></ApplicableHeaderTradeAgreement>
<ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>${currency}</InvoiceCurrencyCode>
<SpecifiedTradeSettlementPaymentMeans><TypeCode>${means}</TypeCode></SpecifiedTradeSettlementPaymentMeans>
<SpecifiedTradePaymentTerms><DueDateDateTime><udt:DateTimeString format="102">${dueDate}</udt:DateTimeString></DueDateDateTime></SpecifiedTradePaymentTerms>
<SpecifiedTradeSettlementHeaderMonetarySummation>
<GrandTotalAmount>${total}</GrandTotalAmount><DuePayableAmount>${total}</DuePayableAmount>
</SpecifiedTradeSettlementHeaderMonetarySummation></ApplicableHeaderTradeSettlement>
</rsm:SupplyChainTradeTransaction>
</rsm:CrossIndustryInvoice>`;
}

const LINES_A_PAGE = 36;

const stream = (content: string, more = ''): string =>
  `<< ${more}/Length ${content.length} >>\nstream\n${content}\nendstream`;

/** Pages of text, with any e-invoice attached. */
export function pdfOf(lines: readonly string[], xml?: string): Buffer {
  const pages = Array.from({ length: Math.ceil(lines.length / LINES_A_PAGE) || 1 }, (_, nth) => ({
    id: 5 + 2 * nth,
    text: lines.slice(nth * LINES_A_PAGE, (nth + 1) * LINES_A_PAGE).map((line) => `(${line}) '`),
  }));
  const font = '/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>';
  const objects = [
    `<< /Type /Catalog /Pages 2 0 R ${xml ? '/AF [3 0 R] /Names << /EmbeddedFiles << /Names [(factur-x.xml) 3 0 R] >> >>' : ''} >>`,
    `<< /Type /Pages /Kids [${pages.map(({ id }) => `${id} 0 R`).join(' ')}] /Count ${pages.length} /MediaBox [0 0 595 842] /Resources << ${font} >> >>`,
    '<< /Type /Filespec /F (factur-x.xml) /AFRelationship /Data /EF << /F 4 0 R >> >>',
    stream(xml ?? '', '/Type /EmbeddedFile /Subtype /text#2Fxml '),
    ...pages.flatMap(({ id, text }) => [
      `<< /Type /Page /Parent 2 0 R /Contents ${id + 1} 0 R >>`,
      stream(`BT /F 12 Tf 20 TL 72 790 Td ${text.join(' ')} ET`),
    ]),
  ];
  let pdf = '%PDF-1.7\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [nth, object] of objects.entries()) {
    table += `${String(pdf.length).padStart(10, '0')} 00000 n \n`;
    pdf += `${nth + 1} 0 obj\n${object}\nendobj\n`;
  }
  return Buffer.from(
    `${pdf}${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${pdf.length}\n%%EOF\n`,
    'latin1',
  );
}

/** An e-mail with these files attached. */
export function mailOf(html: string, attachments: Readonly<Record<string, Buffer>> = {}): Buffer {
  const parts = Object.entries(attachments).map(
    ([name, bytes]) =>
      `Content-Type: application/octet-stream\nContent-Disposition: attachment; filename="${name}"\nContent-Transfer-Encoding: base64\n\n${bytes.toString('base64').replace(/.{76}/g, '$&\n')}`,
  );
  const head =
    'From: Billing <billing@supplier.example>\nSubject: Your bill\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=part\n';
  return Buffer.from(
    `${[head, `Content-Type: text/html; charset=utf-8\n\n${html}`, ...parts].join('\n--part\n')}\n--part--\n`.replaceAll(
      '\n',
      '\r\n',
    ),
  );
}
