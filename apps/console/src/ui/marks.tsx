import type { ReactNode } from 'react';
import { revealed } from '../text/format.js';
import type { Label, Tone } from '../text/words.js';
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
        <strong>{title}</strong>
        {children && <div className="banner-text">{children}</div>}
      </div>
    </div>
  );
}

export function Failure({ of }: { of: { failure?: string } }): ReactNode {
  return of.failure && <Banner tone="bad" title={revealed(of.failure)} role="alert" />;
}

/** Text that an agent or a stranger wrote. It cannot reorder what stands beside it. */
export function Quoted({ text }: { text: string | null | undefined }): ReactNode {
  return text ? <bdi>{revealed(text)}</bdi> : <span className="muted">Not given</span>;
}
