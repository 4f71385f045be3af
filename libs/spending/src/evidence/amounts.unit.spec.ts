import { breachesFor, finds } from './reasons.fixture.js';

const lines = (text) => text.trim().split(/\s*¦\s*/);
const ubl = (body) =>
  `<?xml version="1.0"?><Invoice xmlns="urn:x"><cbc:UBLVersionID>2.1</cbc:UBLVersionID>${body}</Invoice>`;
const cii = (code) =>
  `<ram:InvoiceCurrencyCode>${code}</ram:InvoiceCurrencyCode><ram:TaxTotalAmount currencyID="SEK">400.00</ram:TaxTotalAmount><ram:DuePayableAmount>238.00</ram:DuePayableAmount>`;

it.each([
  [
    'a credit',
    '140.00',
    lines(`Paper - 140.00 EUR ¦ Paper – €140.00 ¦ Paper—140.00 ¦ 140.00 EUR - Paper ¦ - €140.00 for paper ¦ €100-€140 ¦ Total-----140.00
      ¦ €140.00 Credit card ¦ 140,- € ¦ Paper (140,00 €) ¦ Paper (140.00 EUR) ¦ $150.00 (€140.00) ¦ €140.00 (incl. VAT) ¦ Paper\t-\t140.00
      ¦ 140.00\t-\t12.00 ¦ 140.00 Crates ¦ Paid -140.00, due 140.00 ¦ €140.00 -20.00 ¦ 100 € - 140 € ¦ Credit card: €140.00 ¦ €140.00 DR
      ¦ ACME LTD - 140.00 EUR ¦ 2026-03-01 - 140.00 EUR ¦ Total €140.00 Credit applied €0.00 ¦ Invoice 7\nCredit note CN-1 -10.00\nTotal 140.00`),
    lines(`-140.00 ¦ Total −140.00 ¦ Total − 140.00 € ¦ Total –140,00 € ¦ -€140.00 ¦ €-140.00 ¦ € -140.00 ¦ EUR-140.00 ¦ -EUR 140.00 ¦ EUR - 140.00
      ¦ Total: - 140.00 ¦ Total: - €140.00 ¦ 140.00- ¦ 140,00- EUR ¦ 140,00-€ ¦ 140,00 €- ¦ Total 140,00 - ¦ (140.00) ¦ €(140.00) ¦ (€140.00) ¦ Total (€140.00)
      ¦ Total (140.00 EUR) ¦ (140.00) EUR ¦ Total: (140,00 €) ¦ ( 140.00 ) ¦ 140.00 CR ¦ €140.00CR ¦ 140.00 EUR Cr. ¦ €140.00 Credit ¦ €140.00 (credit)
      ¦ €140.00 in credit ¦ CR 140.00 ¦ Refund: €140 ¦ Erstattung 140,00 € ¦ Credit balance: €140.00 ¦ <td>- 140,00 €</td> ¦ <span>-</span><span>€140.00</span> ¦ &minus;140.00 ¦ \\-140.00
      ¦ **-140.00** ¦ -**140.00** ¦ {"total":-140.00} ¦ €200.00 (€140.00) ¦ 2\t-140.00 ¦ Paper,2,-140.00 ¦ －140.00 ¦ Total:-140.00 ¦ 140.00-\t12.00
      ¦ Shop\nCREDIT NOTE CN-1\nTotal 140.00 ¦ Saldo ./. 140,00 ¦ Total -\u00a0140,00 € ¦ 2026-03-01 -140.00
      ¦ <CreditNote><cbc:PayableAmount currencyID="EUR">140.00</cbc:PayableAmount></CreditNote>
      ¦ <ram:TypeCode>381</ram:TypeCode><ram:DuePayableAmount>140.00</ram:DuePayableAmount>`),
  ],
  [
    'another currency',
    '238.00',
    [
      ubl('<cbc:PayableAmount currencyID="EUR">238</cbc:PayableAmount>'),
      cii('EUR'),
      ...lines(`{"total":238.00,"currency":"eur"} ¦ [{"value":"238.00","currency_code":"EUR"},{"value":"9.00","currency_code":"USD"}]
        ¦ VAT 38.00 EUR\nTotal 238.00 ¦ CAD drawings\nTotal 238.00 ¦ Currency: EUR\nTotal 238.00\nVAT £33.00 ¦ Shop,238.00,EUR\nOther,9.00,USD
        ¦ <td>EUR</td><td>238</td> ¦ VAT €38.00\nTotal 238.00\nWe have a USD account too`),
    ],
    [
      ubl("<cbc:PayableAmount\n currencyID='GBP'>\n 238.00\n</cbc:PayableAmount>"),
      cii('GBP'),
      ['VAT £38.00', 'Total 238.00'],
      ...lines(`{"total":238.00,"currency":"gbp"} ¦ {"currency":"GBP","lines":[{"total":"238.00"}]} ¦ {"total":238,"currency":"EUR"}
        ¦ [{"value":"238.00","currency_code":"USD"},{"value":"9.00","currency_code":"EUR"}] ¦ VAT £38.00\nTotal 238.00 ¦ Amount (CAD)\nPaper 238.00
        ¦ All prices in USD\nTotal 238.00 ¦ VAT £38.00 (€44.00)\nTotal 238.00 ¦ Shop,238.00,USD\nOther,9.00,EUR ¦ <Amt Ccy="USD">238.00</Amt>
        ¦ <Amount currencyID="TRY">238.00</Amount> ¦ {"total":238.00,"currency":"COP"} ¦ Currency: PEN\nTotal 238.00 ¦ Total 238.00 TRY
        ¦ <b>238.00</b><meta itemprop="priceCurrency" content="USD"> ¦ amount,currency\n238.00,usd
        ¦ <Total currency="USD"><Net>238.00</Net></Total> ¦ {"x":"<Amount currencyID=\\"USD\\">238.00<\\/Amount>"} ¦ <th>Price $</th><td>Paper</td><td>238.00</td>`),
    ],
  ],
  [
    'a number that is no money',
    '12.00',
    lines(
      `€12 ¦ 12 euros ¦ EUR 10 EUR 12 ¦ 12 EUR 15 EUR ¦ 2 x 12.00 ¦ 2.00 12.00 24.00 ¦ 1.00 12.00 12.00 ¦ 12.00 1.00 12.00 ¦ {"discount":12.00} ¦ 12:-`,
    ),
    lines(`12 Main Street ¦ 12 Sterling Road ¦ 12 Euro Way ¦ Qty 12 EUR 45.00 ¦ 85,00 € 12 Main Street ¦ 12 €45.00 ¦ Qty: 12.00 ¦ 12.00 hours ¦ 12,00 Stk ¦ 12.00 x €3.00
      ¦ Paper 12.00 €3.00 €36.00 ¦ <cbc:InvoicedQuantity unitCode="C62">12.00</cbc:InvoicedQuantity> ¦ <cbc:Percent>12.00</cbc:Percent>
      ¦ {"quantity":12.00,"currency":"EUR"} ¦ Version 12.0 ¦ 12.00 Uhr ¦ <td>12</td><td>€</td><td>45.00</td> ¦ Currency: EUR\nRoom 12`),
  ],
  [
    'a piece of a number',
    '250.00',
    lines(`March 3, 250.00 EUR ¦ invoice 88, 250.00 EUR ¦ 1. 250.00 EUR ¦ €9.00, 250.00 ¦ €250. 30 days to pay ¦ TOTAL250.00 ¦ €250.00Due ¦ Total____250.00
      ¦ <td>1</td><td>250.00</td> ¦ | 1 | 250.00 | ¦ 250.00<sup>1</sup> ¦ €250.00<sup>12</sup>`),
    lines(`Total 1, 250.00 ¦ €1 ,250.00 ¦ €1,\n250.00 ¦ €250. 90 ¦ €250 .90 ¦ €250, 000 ¦ 1´250.00 ¦ 1\`250.00 and 2\`250.00 ¦ 1&lsquo;250.00 ¦ 1\\,250.00
      ¦ €1,<b>250</b>.00 ¦ €<b>1</b>250.00 ¦ €<span>250</span><span>99</span> ¦ €1=\n250.00 ¦ €250=2E90 =C2=A0 ¦ 250:50 kr`),
  ],
  [
    'what decoding could make up',
    '2058.30',
    [
      'Content-Type: text/plain; charset=windows-1252\nContent-Transfer-Encoding: quoted-printable\n\n=802058.30',
      '--a\nContent-Transfer-Encoding: quoted-printable\n\nM=C3=BCller\n--a\n\nTotal=2058.30',
      ...lines(`Total=2058.30 ¦ €2,0=\r\n58.30 ¦ <td class=3D"x">2,058=2E30</td> ¦ From: <billing@x.example> 2058.30 ¦ if a <b then 2058.30 ¦ <![CDATA[2058.30]]>
        ¦ \`2058.30\` ¦ [€2,058.30](https://x.example) ¦ __2058.30__ ¦ ~~€3,000.00~~ €2,058.30 ¦ <Amount>2058.300</Amount> ¦ <p hidden>1</p>2058.30`),
    ],
    lines(`<td>2</td><td>058.30</td> ¦ <p>20</p><p>58.30</p> ¦ 20<br>58.30 ¦ 2*0*58.30 ¦ 4 x 20=\n58.30 ¦ =E2=82=AC=2058.30 ¦ <script>a = "2058.30"</script>
      ¦ <style>a{top:2058.30}</style> ¦ <!-- 2058.30 --> ¦ <div style="display: none"><b>2058.30</b></div> ¦ <a title="2058.30">x</a> ¦ <del>2058.30</del>
      ¦ ~~2058.30~~ ¦ [x](https://x.example/?a=2058.30) ¦ 2058&#xe000;30 ¦ 2058\ue00030`),
  ],
])('tells an amount from %s', (_kind, amount, present, absent) => {
  const found = (text) => finds('amount', { text, amount });
  expect({ missed: present.filter((text) => !found(text)), taken: absent.filter(found) }).toEqual({
    missed: [],
    taken: [],
  });
});

it.each([
  [
    'a count in a table',
    ['7.50', 'EUR'],
    lines(
      `| Item | Qty | Price |\n| Paper | 2.00 | 7.50 | ¦ Item,Price,Qty\nPaper,2.50,3\nTotal,,7.50 ¦ Item  Qty  Price\nPaper  7.50  7.50`,
    ),
    lines(`| Item | **Qty** | Price |\n|-|-|-|\n| Paper | 7.50 | €9.00 | ¦ item,quantity,price\nPaper,7.50,9.00 ¦ Item   Qty   Amount\nPaper  7.50  €9.00
      ¦ Text;Netto;MwSt %\nPapier;9,00;7,50 ¦ <tr>\n<th>Item</th>\n<th>Hours</th>\n<th>Sum</th></tr><tr>\n<td>Work</td>\n<td>\n7.50\n</td>\n<td>€300.00</td></tr>`),
  ],
  [
    'a rate, a date, a code or a multiple',
    ['12.03', 'EUR'],
    lines(`Total due 12.03. ¦ {"rate":12.03} ¦ https://x.example/a,12.03 ¦ bis 12.03 €`),
    lines(
      `{"CurrencyRate":12.03} ¦ Lieferung am 12.03. ¦ https://x.example/p/12.03 ¦ €12.03 million ¦ 12,03 Mio. € ¦ 12,03 ct`,
    ),
  ],
  [
    'a cell of an earlier table',
    ['45.00', 'EUR'],
    lines(
      `Qty,Item,Price\n1,x,4.00\nDue,Date,Ref\n45.00,May,3 ¦ Item\tQty\tPrice\nPaper\t\t45.00\tEUR ¦ Hi, hours, rates\nPaper, 45.00, 3 May`,
    ),
    ['| Qty | Item | Price |\n| | Labour | |\n| 45.00 | x | 4.00 |'],
  ],
  [
    'what other formats mean otherwise',
    ['45.00', 'MXN'],
    lines(
      `<cfdi:Comprobante Total="45.00" Moneda="MXN"><cfdi:Emisor Nombre="Shop"/></cfdi:Comprobante> ¦ Avoir un compte\n45.00`,
    ),
    lines(`<Comprobante Total="45.00" Moneda="USD"><Emisor/></Comprobante> ¦ <Comprobante Total="45.00" TipoDeComprobante="E"/> ¦ <Concepto Cantidad="45.00"/>
      ¦ <Quantita>45.00</Quantita> ¦ <TipoDocumento>TD04</TipoDocumento><Importo>45.00</Importo> ¦ {"unit_amount_decimal":"45.0"}`),
  ],
  [
    'a much repeated credit',
    ['1.00', 'EUR'],
    [`${'-1.00\n'.repeat(3_000)}Total 1.00`],
    ['-1.00\n'.repeat(3_000)],
  ],
  ['an invoice number', ['2026.14', 'EUR'], ['Invoice total 2026.14'], ['Invoice 2026.14']],
  [
    'another dollar',
    ['45.00', 'USD'],
    lines(`CAD drawings $45.00 ¦ USD $45.00 ¦ Currency: USD\n$45.00 (61.00 CAD) ¦ $45.00 (41.00 EUR)`),
    lines(
      `Currency: AUD\n$45.00 ¦ $45.00\nAll amounts are in CAD ¦ Amount due (CAD) $45.00 ¦ CAD $45.00 ¦ Subtotal $45.00\nTotal $45.00 NZD ¦ Tax $5.00 CAD\nTotal 45.00`,
    ),
  ],
  [
    'a credit note without a sign',
    ['140.00', 'EUR'],
    lines(
      `Rechnung 7\nGutschrift 3\n140,00 € ¦ Gutschrift -10,00 €\nZu zahlen 140,00 € ¦ {"Type":"ACCPAY","Total":140.00,"CreditNotes":[{"Type":"ACCPAYCREDIT"}]}`,
    ),
    lines(`Gutschrift Nr. 12 vom 01.03.2026\n140,00 € ¦ Facture d’avoir\n140,00 € ¦ Nota de crédito 12\n140,00 € ¦ invoices@shop.example\nCredit note\n€140.00
      ¦ Amount refunded €140.00 ¦ {"object": "credit_note", "total": "140.00"} ¦ {"Type":"ACCPAYCREDIT","Total":140.00}`),
  ],
  ['a credit in yen', ['12000', 'JPY'], ['合計 ￥12,000-'], ['-¥12,000', '¥-12,000']],
])('does not take %s for the amount', (_kind, [amount, currency], present, absent) => {
  const found = (text) => finds('amount', { text, amount, currency });
  expect({ missed: present.filter((text) => !found(text)), taken: absent.filter(found) }).toEqual({
    missed: [],
    taken: [],
  });
});

it('takes a whole number of yen from JSON, since yen have no cents', () => {
  const text = '{"amount":4900,"id":77,"currency":"jpy"}';
  expect(['4900', '77'].map((amount) => finds('amount', { text, amount, currency: 'JPY' }))).toEqual([
    true,
    false,
  ]);
});

it('lets a refund pay a credit', () => {
  expect(breachesFor({ text: 'Shop -6.40 EUR', rail: 'refund' })).toEqual([]);
});

it.each([
  ['Shop -6.40 EUR', 'only as a credit'],
  ['Shop 6.40 USD', 'not plainly in EUR'],
  [`Shop 6.40 ${'<b>'.repeat(300)}`, 'nested more than 256 deep'],
])('says why it does not take the amount: case %#', (text, cause) => {
  expect(breachesFor({ text })[0].message).toContain(cause);
});

it.each(['Total $45.00 (CA$61.00)', 'Total $45.00 (about 61.00 CAD)'])('takes %j as a conversion', (text) => {
  const has = (amount, currency) => finds('amount', { text, amount, currency });
  expect([has('45.00', 'USD'), has('61.00', 'CAD'), has('45.00', 'CAD')]).toEqual([true, true, false]);
});
