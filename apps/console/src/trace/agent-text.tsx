import { useState, type ReactNode } from 'react';
import type { PaymentText } from '#contracts';
import { grouped, whyAbsent, type AgentText } from '#words';
import { openingOf, passagesOf, revealed, withoutPadding } from '../text/format.js';
import { Quoted } from '../ui/marks.js';

/** What to point out in the evidence. It helps the eye; the evidence rule does its own reading. */
export interface Sought {
  readonly amount: string;
  readonly payeeName?: string;
}

/** For the amount, and for the payee's name. */
function patternsFor({ amount, payeeName }: Sought): RegExp[] {
  const [whole = '', fraction = ''] = grouped(amount).split('.');
  const decimals = fraction.replace(/0+$/, '');
  const figures = `${whole.replaceAll(',', "[.,'’\\s]?")}${decimals ? `[.,]${decimals}0?` : '(?:[.,]00?)?'}`;
  const name = payeeName?.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return [new RegExp(`(?<![\\d.,])${figures}(?![.,]?\\d)`), ...(name ? [new RegExp(name, 'i')] : [])];
}

export function Excerpt({
  source,
  text,
  sought,
}: {
  source?: string;
  text: string;
  sought?: Sought;
}): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const whole = withoutPadding(text.trimEnd());
  const isLong = openingOf(whole) !== whole;
  const patterns = sought ? patternsFor(sought) : [];
  const marked = (part: string): ReactNode =>
    sought
      ? revealed(part)
          .split(new RegExp(`(${patterns.map(({ source }) => source).join('|')})`, 'i'))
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
          {marked(passagesOf(whole, patterns).join('\n…\n'))}…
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

function Absent({ text, wasGiven, noun }: { text: AgentText; wasGiven?: boolean; noun: string }): ReactNode {
  return <p className="muted">{whyAbsent(text, wasGiven, noun)}</p>;
}

export function Evidence({
  text,
  sought,
  wasGiven,
  noun = 'evidence',
}: {
  text: PaymentText;
  sought?: Sought;
  wasGiven?: boolean;
  noun?: string;
}): ReactNode {
  if (text.evidence.length === 0) return <Absent text={text} wasGiven={wasGiven} noun={noun} />;
  return text.evidence.map((item, nth) => <Excerpt key={nth} {...item} sought={sought} />);
}

export function Reasoning({ text, wasGiven }: { text: PaymentText; wasGiven?: boolean }): ReactNode {
  return text.reasoning ? (
    <Excerpt text={text.reasoning} />
  ) : (
    <Absent text={text} wasGiven={wasGiven} noun="reasoning" />
  );
}
