import { withJsonFields, withoutJsonEscapes } from './fields.js';
import { mailText } from './mail.js';
import { markdownText } from './markdown.js';
import { CLOSED, OPENED, POINT } from './markers.js';
import { markupText } from './markup.js';

/** Normalising sorts combining marks in quadratic time. No language needs more than Unicode's stream-safe 30 in a row. */
const LONG_RUN_OF_MARKS = /([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+/gu;
const APOSTROPHES = /[\u2018\u2019\u201b\u02b9\u02bb\u02bc\u2032\u00b4]|(?<=\d)`(?=\d)/g;

export const withPlainCharacters = (text: string): string =>
  text
    .replace(/\p{Cf}/gu, '')
    .replace(APOSTROPHES, "'")
    .replace(/\r\n?/g, '\n')
    .replace(LONG_RUN_OF_MARKS, '$1');

/** Takes off the layers in which agents send what they read, from the outside in. Undefined if its markup is nested too deeply. */
export function plainText(source: string): string | undefined {
  const text = markupText(mailText(withoutJsonEscapes(source)));
  return text === undefined ? undefined : markdownText(withJsonFields(withPlainCharacters(text)));
}

/** What a reader sees of HTML, as text to keep and to show. Undefined if it is nested too deeply. */
export function readableText(html: string): string | undefined {
  return markupText(html)
    ?.replace(new RegExp(`${OPENED}*${POINT}`, 'g'), '.')
    .replaceAll(CLOSED + OPENED, ' ')
    .replace(/[\ue001-\ue004]/g, '')
    .replace(/[^\S\n\t]+/g, ' ')
    .replace(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : gap));
}
