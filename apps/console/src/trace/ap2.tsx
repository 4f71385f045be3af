import type { ReactNode } from 'react';
import type { Ap2Record, Trace } from '#contracts';
import { Facts } from '../ui/layout.js';
import { Quoted } from '../ui/marks.js';

export function Ap2Facts({
  of: { verified, error },
  trace: { ap2: chain, erased, status },
}: {
  of: Ap2Record;
  trace: Trace;
}): ReactNode {
  return (
    <>
      <h3>The AP2 mandate that came with it</h3>
      <Facts
        of={{
          Signatures: verified ? `Valid, from the issuer ${verified.issuer}` : 'Not verified',
          "AP2's error": error,
          'Open mandate': verified && <code>{verified.openMandateId}</code>,
          'Closed mandate': verified && <code>{verified.closedMandateId}</code>,
          Chain: chain ? (
            <details>
              <summary>As it was sent</summary>
              <pre>
                <Quoted text={chain} />
              </pre>
            </details>
          ) : erased ? (
            'Erased. The ledger keeps only its hash.'
          ) : status === null ? (
            'A check does not keep it. The ledger has only its hash.'
          ) : (
            'Not at hand'
          ),
        }}
      />
    </>
  );
}
