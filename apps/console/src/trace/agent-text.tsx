import { useState, type ReactNode } from 'react';
import type { PaymentText, Trace } from '#contracts';
import { grouped, openingOf, revealed, withoutPadding } from '../text/format.js';
import { Quoted } from '../ui/marks.js';

/** What to point out in the evidence. It helps the eye; the evidence rule does its own reading. */
export interface Sought {
  readonly amount: string;
  readonly payeeName?: string;
}

function patternFor({ amount, payeeName }: Sought): RegExp {
  const figures = grouped(amount).replace(/[.,]/g, (mark) => (mark === '.' ? '[.,]' : "[.,' ]?"));
  const name = payeeName ? `|${payeeName.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}` : '';
  return new RegExp(`((?<![\\d.,])${figures}(?![.,]?\\d)${name})`, 'i');
}

function Excerpt({ source, text, sought }: { source?: string; text: string; sought?: Sought }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const whole = withoutPadding(text.trimEnd());
  const opening = openingOf(whole);
  const isLong = opening !== whole;
  const marked = (part: string): ReactNode =>
    sought
      ? revealed(part)
          .split(patternFor(sought))
          .map((piece, nth) => (nth % 2 ? <mark key={nth}>{piece}</mark> : piece))
      : revealed(part);
  const isCut = isLong && !isWhole;
  return (
    <figure className="excerpt">
      {/* The source is never a link: the agent chose it. */}
      {source && (
        <figcaption>
          <Quoted text={source} />
        </figcaption>
      )}
      {isCut && (
        <blockquote className="screen-only" dir="auto">
          {marked(opening)}…
        </blockquote>
      )}
      <blockquote className={isCut ? 'print-only' : undefined} dir="auto">
        {marked(whole)}
      </blockquote>
      {isLong && (
        <button type="button" className="link" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show less' : `Show all ${grouped(String(text.length))} characters`}
        </button>
      )}
    </figure>
  );
}

function Absent({
  text,
  wasGiven,
  noun,
}: {
  text: PaymentText & Pick<Trace, 'textNotKept'>;
  wasGiven?: boolean;
  noun: string;
}): ReactNode {
  const why = text.erased
    ? `The ${noun} was erased. The ledger keeps only its hash.`
    : text.textNotKept
      ? `The ${noun} was not kept. The ledger has only its hash.`
      : `The ${noun} cannot be read at the moment.`;
  return <p className="muted">{(wasGiven ?? text.erased) ? why : `The agent gave no ${noun}.`}</p>;
}

export function Evidence({
  text,
  sought,
  wasGiven,
}: {
  text: PaymentText;
  sought: Sought;
  wasGiven?: boolean;
}): ReactNode {
  if (text.evidence.length === 0) return <Absent text={text} wasGiven={wasGiven} noun="evidence" />;
  return text.evidence.map((item, nth) => <Excerpt key={nth} {...item} sought={sought} />);
}

export function Reasoning({ text, wasGiven }: { text: PaymentText; wasGiven?: boolean }): ReactNode {
  return text.reasoning ? (
    <Excerpt text={text.reasoning} />
  ) : (
    <Absent text={text} wasGiven={wasGiven} noun="reasoning" />
  );
}
