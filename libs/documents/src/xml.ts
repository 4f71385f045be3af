import iconv from 'iconv-lite';
import { SaxesParser } from 'saxes';
import { LIMITS } from '#contracts';
import { encodingOf } from '#text';
import { SYNTAXES, type Field, type Syntax } from './syntaxes.js';
import { Unreadable } from './unreadable.js';

/** An e-invoice's fields, as they are written. */
export interface Written {
  readonly values: ReadonlyMap<Field, readonly string[]>;
  /** Of the amount due, where its element states one. */
  readonly dueCurrency: string | undefined;
  readonly syntax: Syntax;
}

/** Peppol sends an invoice inside this. */
const ENVELOPE = 'StandardBusinessDocument';
/** No field lies deeper below the root. */
const FIELD_DEPTH = 6;
const DECLARED = /^\s*<\?xml[^>]*encoding=["'](iso-8859-\d+|windows-125\d)["']/i;

function textOf(bytes: Buffer): string {
  const declared = DECLARED.exec(bytes.toString('latin1', 0, 200))?.[1] ?? '';
  return iconv.decode(bytes, iconv.encodingExists(declared) ? declared : encodingOf(bytes)).trim();
}

/** Undefined for XML that is no e-invoice. The parser expands no entity and fetches nothing. */
export function readXml(bytes: Buffer): Written | undefined {
  const parser = new SaxesParser({ xmlns: true });
  const values = new Map<Field, string[]>();
  /** For each open element, its path below the invoice's root, or null if no field can be in it. */
  const paths: (string | null)[] = [];
  let syntax: Syntax | undefined, dueCurrency: string | undefined, field: Field | undefined;
  let [text, isEnveloped] = ['', false];

  const add = (to: Field, value: string): void =>
    void (values.get(to) ?? values.set(to, []).get(to))?.push(value);
  parser.on('opentag', ({ uri, local, attributes }) => {
    const [depth, parent] = [paths.length, paths.at(-1)];
    if (depth >= LIMITS.documentDepth)
      throw new Unreadable('too_large', `Its XML is nested more than ${LIMITS.documentDepth} deep.`);
    if (field)
      throw new Unreadable('damaged', `Its XML has an element inside ${parent}, which must be text.`);
    isEnveloped ||= depth === 0 && local === ENVELOPE;
    const root = depth === (isEnveloped ? 1 : 0) && SYNTAXES.get(`${uri} ${local}`);
    if (root && syntax) throw new Unreadable('ambiguous', 'It holds several invoices. Add each by itself.');
    if (root) syntax = root;
    const isOwn = typeof parent === 'string' && depth <= FIELD_DEPTH + 1 && syntax?.namespaces.test(uri);
    const path = root ? '' : isOwn ? `${parent}${parent && '/'}${local}` : null;
    paths.push(path);
    [field, text] = [path ? syntax?.fields.get(path) : undefined, ''];
    if (field === 'paymentMeans' && attributes.name) add('note', attributes.name.value);
    if (field === 'amountDue') dueCurrency = attributes.currencyID?.value.trim();
  });
  const collect = (part: string): void => void (field && (text += part));
  parser.on('text', collect);
  parser.on('cdata', collect);
  parser.on('closetag', () => {
    paths.pop();
    if (field && text.trim()) add(field, text.trim());
    field = undefined;
  });
  parser.on('doctype', (declaration) => {
    if (declaration.includes('<!ENTITY'))
      throw new Unreadable('unsupported', 'Its XML declares entities, which Outlay does not expand.');
  });
  parser.on('error', ({ message }) => {
    throw new Unreadable('damaged', `Its XML is damaged or cut off, at ${message.slice(0, 200)}`);
  });
  parser.write(textOf(bytes)).close();
  return syntax && { values, dueCurrency, syntax };
}
