import { Parser } from 'htmlparser2';
import { markOfCode } from './currency-marks.js';
import { asDecimal, holdsNoMoney } from './fields.js';
import { CLOSED, CREDIT_NOTE, NOT_MONEY, OPENED, POINT, withoutMarkers } from './markers.js';

/** The parser searches its open elements at every tag, so this bound keeps the time linear. */
export const MAX_MARKUP_DEPTH = 256;

const INLINE = new Set(
  'a abbr b bdi bdo big cite code data em font i ins label mark nobr small span strong sub sup time tt u wbr'.split(
    ' ',
  ),
);
const UNSEEN = new Set(['script', 'style', 'template', 's', 'del', 'strike']);
const UNSEEN_STYLE = /display: ?none|visibility: ?hidden|line-through/i;
/** As in `<billing@example.com>`, `<Alder Print>` and `a < b`. */
const BEGINS_NO_TAG = /<(?![!?]|\/?[A-Za-z][\w:.-]{0,99}(?:[\sa-z/-]{0,64}>|\s[^<>=]*=))/g;
const CURRENCY_ATTRIBUTE =
  /^(?:(?:data-)?currency(?:-?(?:id|code|identifier))?|amountcurrencyidentifier|ccy|moneda)$/;
/** The code of a credit note in UBL and CII, and in Italy's FatturaPA. */
const CREDIT_NOTE_TYPE = /^\s*(?:381|TD04)\s*$/;
/** Some XML, such as Mexico's CFDI, keeps its values in attributes. HTML has none of these. */
const VALUE_ATTRIBUTE = /^(?:total|amount|importe|nombre|supplier|vendor|folio)$/;

interface Element {
  readonly name: string;
  readonly isUnseen: boolean;
  readonly currency: string | undefined;
  readonly firstPiece: number;
}

function currencyIn(attributes: Readonly<Record<string, string>>): string | undefined {
  const isCurrencyMeta = /currency$/i.test(attributes.itemprop ?? attributes.property ?? '');
  const named = Object.keys(attributes).find((name) => CURRENCY_ATTRIBUTE.test(name));
  return /^[a-z]{3}$/i.exec(attributes[named ?? (isCurrencyMeta ? 'content' : '')] ?? '')?.[0];
}

function valuesIn(name: string, attributes: Readonly<Record<string, string>>): string {
  const isCreditNote = /(?:^|:)creditnote$/.test(name) || attributes.tipodecomprobante === 'E';
  const values = Object.entries(attributes)
    .filter(([key]) => VALUE_ATTRIBUTE.test(key))
    .map(([, value]) => `\n${asDecimal(withoutMarkers(value))}\n`);
  return (isCreditNote ? CREDIT_NOTE : '') + values.join('');
}

function edgeOf(name: string, inline: string): string {
  if (INLINE.has(name)) return inline;
  return name === 'td' || name === 'th' ? '\t' : '\n';
}

/** The text of an element that has no children, with what its name and attributes say of it. */
function valueOf({ name, currency }: Element, text: string): string {
  if (name === 'sup') return /^\d\d$/.test(text) ? POINT + text : text;
  if (/(?:^|:)(?:document|invoice)?currency(?:code)?$/.test(name)) return `Currency: ${text}`;
  if (/(?:^|:)(?:(?:invoice)?typecode|tipodocumento)$/.test(name) && CREDIT_NOTE_TYPE.test(text))
    return CREDIT_NOTE;
  if (currency !== undefined && text.trim() === '') return `Currency: ${currency}`;
  if (currency !== undefined) return `${asDecimal(text).trim()} ${markOfCode(currency)}`;
  if (INLINE.has(name)) return text;
  if (holdsNoMoney(name)) return NOT_MONEY + text.trim();
  return /amount|price|total/.test(name) ? asDecimal(text) : text;
}

class TextCollector {
  readonly pieces: string[] = [];
  private readonly open: Element[] = [];
  private text = '';

  get depth(): number {
    return this.open.length;
  }

  add(text: string): void {
    const parent = this.open.at(-1);
    if (parent?.isUnseen) return;
    // A row stays on one line however its source is wrapped, so that its cells can be counted.
    this.text += /^t[rdh]$/.test(parent?.name ?? '')
      ? text.replace(/\s+/g, (gap) => (gap.includes('\n') ? ' ' : gap))
      : text;
  }

  enter(name: string, attributes: Readonly<Record<string, string>>): void {
    const isUnseen =
      this.open.at(-1)?.isUnseen === true ||
      UNSEEN.has(name) ||
      'hidden' in attributes ||
      UNSEEN_STYLE.test(attributes.style ?? '');
    this.pieces.push(this.take(), isUnseen ? '' : valuesIn(name, attributes), edgeOf(name, OPENED));
    this.open.push({ name, isUnseen, currency: currencyIn(attributes), firstPiece: this.pieces.length });
  }

  leave(): void {
    const element = this.open.pop();
    if (!element) return;
    const text = this.take();
    const isLeaf = element.firstPiece === this.pieces.length;
    this.pieces.push(isLeaf ? valueOf(element, text) : text, edgeOf(element.name, CLOSED));
    if (!isLeaf && element.currency) this.pieces.push(`\nCurrency: ${element.currency}\n`);
  }

  take(): string {
    const { text } = this;
    this.text = '';
    return withoutMarkers(text);
  }
}

/** What a reader sees of HTML, and the values of XML. Undefined if it is nested too deeply. */
export function markupText(source: string): string | undefined {
  if (!/[<&]/.test(source)) return withoutMarkers(source);
  const collector = new TextCollector();
  const parser: Parser = new Parser(
    {
      ontext: (text) => collector.add(text),
      onclosetag: () => collector.leave(),
      onopentag: (name, attributes) => {
        collector.enter(name, attributes);
        if (collector.depth > MAX_MARKUP_DEPTH) parser.pause();
      },
    },
    { recognizeCDATA: true, recognizeSelfClosing: true },
  );
  parser.write(source.replace(BEGINS_NO_TAG, '&lt;'));
  if (collector.depth > MAX_MARKUP_DEPTH) return undefined;
  parser.end();
  return collector.pieces.join('') + collector.take();
}
