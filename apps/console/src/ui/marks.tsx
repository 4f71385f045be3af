import { useContext, type ReactNode } from 'react';
import { counted, type Label, type Tone } from '#words';
import type { ActionState } from '../api/use-action.js';
import { inPlainWords } from '../text/form-words.js';
import { revealed } from '../text/format.js';
import { FormErrorsContext } from './form-errors.js';
import { Icon } from './icon.js';

export function Badge({ tone, text }: Label): ReactNode {
  return (
    <span className={`badge ${tone}`}>
      <Icon name={tone} />
      {text}
    </span>
  );
}

export function Banner({
  tone,
  title,
  children,
  role,
}: {
  tone: Tone;
  title: string;
  children?: ReactNode;
  role?: 'alert' | 'status';
}): ReactNode {
  return (
    <div className={`banner ${tone}`} role={role}>
      <Icon name={tone} />
      <div>
        <strong>{shown(title)}</strong>
        {children && <div className="banner-text">{shown(children)}</div>}
      </div>
    </div>
  );
}

/** In a form, it says only what no field says already. */
export function Failure({ of: { error } }: { of: Pick<ActionState, 'error'> }): ReactNode {
  const { errors, placed, others } = useContext(FormErrorsContext);
  const marked = Object.keys(placed).length;
  const title =
    errors.length === 0
      ? error && inPlainWords(error.message)
      : [
          marked > 0 && `Correct the ${marked === 1 ? 'marked field' : counted(marked, 'marked field')}.`,
          ...others,
        ]
          .filter(Boolean)
          .join(' ');
  return title ? <Banner tone="bad" title={title} role="alert" /> : null;
}

/** An amount as `money` spells it. A longer one would not fit a phone, and may break. */
const FIGURE = /((?<![\d,.])-?\d[\d,.]{0,22}\u00a0[A-Z]{3})/;

/** Text that an agent or a stranger may have written. It cannot reorder what stands beside it, and no amount in it breaks. */
export function Quoted({ text }: { text: string | null | undefined }): ReactNode {
  if (!text) return <span className="muted">Not given</span>;
  const pieces = revealed(text).split(FIGURE);
  return (
    <bdi>
      {pieces.map((piece, nth) =>
        nth % 2 ? (
          <span key={nth} className="money">
            {piece}
          </span>
        ) : (
          piece
        ),
      )}
    </bdi>
  );
}

/** Shared components pass what they are given through this, so that plain text is always quoted. */
export const shown = (content: ReactNode): ReactNode =>
  typeof content === 'string' && content !== '' ? <Quoted text={content} /> : content;

/** A line with a smaller one under it. */
export function Lines({ main, under }: { main: ReactNode; under?: ReactNode }): ReactNode {
  return (
    <>
      {shown(main)}
      {under && <small>{shown(under)}</small>}
    </>
  );
}

export function Secret({ title, value }: { title: string; value: string }): ReactNode {
  return (
    <Banner tone="good" role="status" title={title}>
      <code className="secret">{value}</code>
    </Banner>
  );
}
