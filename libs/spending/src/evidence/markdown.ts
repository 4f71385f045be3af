import MarkdownIt from 'markdown-it';
import { CLOSED, OPENED } from './markers.js';

/** Only what stands within a line. Lists and tables keep their signs, since a dash before a number may be a minus. */
const markdown = new MarkdownIt('zero', { maxNesting: 4 }).enable([
  'escape',
  'emphasis',
  'strikethrough',
  'backticks',
  'link',
  'image',
]);
const HAS_MARKDOWN = /[\\*_`]|~~|\]\(/;

function paragraphText(paragraph: string): string {
  if (!HAS_MARKDOWN.test(paragraph)) return paragraph;
  let [text, struck] = ['', 0];
  for (const { type, tag, nesting, content } of markdown.parseInline(paragraph, {})[0]?.children ?? []) {
    if (tag === 's') struck += nesting;
    if (nesting !== 0) text += nesting > 0 ? OPENED : CLOSED;
    else if (type === 'hardbreak') text += '\n';
    else if (struck === 0) text += type === 'text' ? content : ` ${content} `;
  }
  return text;
}

/** Without escapes, emphasis, the addresses of links and what is struck out. */
export const markdownText = (source: string): string =>
  HAS_MARKDOWN.test(source) ? source.split('\n\n').map(paragraphText).join('\n\n') : source;
