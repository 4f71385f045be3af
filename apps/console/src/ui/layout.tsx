import { useEffect, type ReactNode } from 'react';
import { shown } from './marks.js';

interface Titled {
  readonly title: string;
  readonly about?: ReactNode;
  readonly actions?: ReactNode;
  readonly children?: ReactNode;
}

export function Screen({ title, about, actions, children }: Titled): ReactNode {
  useEffect(() => {
    document.title = `${title} · Outlay`;
  }, [title]);
  return (
    <>
      <header className="screen-head">
        <div>
          <h1>{shown(title)}</h1>
          {about && <p className="muted">{about}</p>}
        </div>
        {actions && <div className="actions">{actions}</div>}
      </header>
      {children}
    </>
  );
}

export function Panel({ title, about, actions, children }: Titled): ReactNode {
  return (
    <section className="panel">
      <header>
        <div>
          <h2>{shown(title)}</h2>
          {about && <p className="muted">{about}</p>}
        </div>
        {actions && <div className="actions">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

/** Names and values. A name whose value is missing is left out. */
export function Facts({
  of,
  across,
}: {
  of: Readonly<Record<string, ReactNode>>;
  across?: boolean;
}): ReactNode {
  return (
    <dl className={across ? 'facts-across' : 'facts'}>
      {Object.entries(of).map(([name, value]) =>
        value ? (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{shown(value)}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}

export function Empty({ title, children }: Pick<Titled, 'title' | 'children'>): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}
