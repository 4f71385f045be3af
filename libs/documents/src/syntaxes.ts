/** What is read of an e-invoice. A field may occur more than once. */
export type Field =
  | 'number'
  | 'typeCode'
  | 'currency'
  | 'amountDue'
  | 'total'
  | 'prepaid'
  | 'dueDate'
  | 'seller'
  | 'tradingName'
  | 'sellerAddress'
  | 'payee'
  | 'paymentMeans'
  | 'debitMandate'
  | 'account'
  | 'attachment'
  | 'note';

export interface Syntax {
  /** Those of its own elements. An element of any other namespace is an extension, whatever its name. */
  readonly namespaces: RegExp;
  /** By the path of local names below the root. */
  readonly fields: ReadonlyMap<string, Field>;
  readonly isCreditNote?: boolean;
  /** Where nothing was prepaid, its total is what is due. */
  readonly mayLackDue?: boolean;
}

const byPath = (paths: Readonly<Record<Field, readonly string[]>>): Syntax['fields'] =>
  new Map(Object.entries(paths).flatMap(([field, each]) => each.map((path) => [path, field as Field])));

const SUPPLIER = 'AccountingSupplierParty/Party';
const UBL = {
  namespaces: /^urn:oasis:names:specification:ubl:schema:xsd:Common(Basic|Aggregate)Components-2$/,
  fields: byPath({
    number: ['ID'],
    typeCode: ['InvoiceTypeCode', 'CreditNoteTypeCode'],
    currency: ['DocumentCurrencyCode'],
    amountDue: ['LegalMonetaryTotal/PayableAmount'],
    total: ['LegalMonetaryTotal/TaxInclusiveAmount'],
    prepaid: ['LegalMonetaryTotal/PrepaidAmount'],
    dueDate: ['DueDate', 'PaymentMeans/PaymentDueDate'],
    seller: [`${SUPPLIER}/PartyLegalEntity/RegistrationName`],
    tradingName: [`${SUPPLIER}/PartyName/Name`],
    sellerAddress: [`${SUPPLIER}/EndpointID`, `${SUPPLIER}/Contact/ElectronicMail`],
    payee: ['PayeeParty/PartyName/Name'],
    paymentMeans: ['PaymentMeans/PaymentMeansCode'],
    debitMandate: ['PaymentMeans/PaymentMandate/ID'],
    account: ['PaymentMeans/PayeeFinancialAccount/ID'],
    attachment: ['AdditionalDocumentReference/Attachment/EmbeddedDocumentBinaryObject'],
    note: ['Note', 'PaymentTerms/Note', 'PaymentMeans/InstructionNote'],
  }),
};

/** ZUGFeRD 1 is an earlier CII, in which only these elements have other names. */
function ciiFields(document: string, agreement: string, settlement: string, sums: string): Syntax['fields'] {
  const [seller, terms] = [`${agreement}/SellerTradeParty`, `${settlement}/SpecifiedTradePaymentTerms`];
  const means = `${settlement}/SpecifiedTradeSettlementPaymentMeans`;
  return byPath({
    number: [`${document}/ID`],
    typeCode: [`${document}/TypeCode`],
    currency: [`${settlement}/InvoiceCurrencyCode`],
    amountDue: [`${settlement}/${sums}/DuePayableAmount`],
    total: [`${settlement}/${sums}/GrandTotalAmount`],
    prepaid: [`${settlement}/${sums}/TotalPrepaidAmount`],
    dueDate: [`${terms}/DueDateDateTime/DateTimeString`],
    seller: [`${seller}/Name`],
    tradingName: [`${seller}/SpecifiedLegalOrganization/TradingBusinessName`],
    sellerAddress: [
      `${seller}/URIUniversalCommunication/URIID`,
      `${seller}/DefinedTradeContact/EmailURIUniversalCommunication/URIID`,
    ],
    payee: [`${settlement}/PayeeTradeParty/Name`],
    paymentMeans: [`${means}/TypeCode`],
    debitMandate: [`${terms}/DirectDebitMandateID`],
    account: ['IBANID', 'ProprietaryID'].map((id) => `${means}/PayeePartyCreditorFinancialAccount/${id}`),
    attachment: [`${agreement}/AdditionalReferencedDocument/AttachmentBinaryObject`],
    note: [`${document}/IncludedNote/Content`, `${terms}/Description`, `${means}/Information`],
  });
}

const CII_NAMESPACES = /^urn:(un:unece:uncefact:data:standard:|ferd:CrossIndustryDocument:)/;

/** By the root's namespace and local name. */
export const SYNTAXES: ReadonlyMap<string, Syntax> = new Map<string, Syntax>([
  ['urn:oasis:names:specification:ubl:schema:xsd:Invoice-2 Invoice', UBL],
  ['urn:oasis:names:specification:ubl:schema:xsd:CreditNote-2 CreditNote', { ...UBL, isCreditNote: true }],
  [
    'urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100 CrossIndustryInvoice',
    {
      namespaces: CII_NAMESPACES,
      fields: ciiFields(
        'ExchangedDocument',
        'SupplyChainTradeTransaction/ApplicableHeaderTradeAgreement',
        'SupplyChainTradeTransaction/ApplicableHeaderTradeSettlement',
        'SpecifiedTradeSettlementHeaderMonetarySummation',
      ),
    },
  ],
  [
    'urn:ferd:CrossIndustryDocument:invoice:1p0 CrossIndustryDocument',
    {
      namespaces: CII_NAMESPACES,
      mayLackDue: true,
      fields: ciiFields(
        'HeaderExchangedDocument',
        'SpecifiedSupplyChainTradeTransaction/ApplicableSupplyChainTradeAgreement',
        'SpecifiedSupplyChainTradeTransaction/ApplicableSupplyChainTradeSettlement',
        'SpecifiedTradeSettlementMonetarySummation',
      ),
    },
  ],
]);
