import type { ReactNode } from 'react';

/** The console does not offer the key itself: a server that had altered the ledger would offer its own. */
export function KeySource(): ReactNode {
  return (
    <p className="muted">
      <code>LEDGER_KEY</code> is the ledger's public verifier key. <code>outlay init</code> prints it, and{' '}
      <code>outlay up</code> writes it to <code>access.json</code> as <code>ledgerKey</code>. Get it from
      whoever set Outlay up, and keep your own copy: a key from this page would prove nothing.
    </p>
  );
}
