import type { ReactNode } from 'react';

export function Chapter({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="chapter">
      <header>
        <h2>{title}</h2>
        {aside && <span className="muted">{aside}</span>}
      </header>
      {children}
    </section>
  );
}
