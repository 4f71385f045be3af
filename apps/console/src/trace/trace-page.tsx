import { useEffect, useState, type ReactNode } from 'react';
import type { Mandate, PaymentStatus, Trace } from '#contracts';
import { LIVE_MS, useResource } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { Download } from '../ui/buttons.js';
import { Empty, Screen } from '../ui/layout.js';
import { Loaded, Loading } from '../ui/loaded.js';
import { Quoted } from '../ui/marks.js';
import { Resolve } from './resolve.js';
import { Story } from './story.js';

const AT_PAYPAL: readonly (PaymentStatus | null)[] = ['approved', 'awaiting_payer', 'pending', 'unknown'];

export function TracePage({ reference }: { reference: string }): ReactNode {
  const path = `/v1/trace/${encodeURIComponent(reference)}`;
  const [isSettled, setSettled] = useState(false);
  const trace = useResource<Trace>(path, isSettled ? undefined : LIVE_MS);
  const { data } = trace;
  const isMoving = !data || !data.proof.complete || data.status === 'held' || AT_PAYPAL.includes(data.status);
  useEffect(() => setSettled(!isMoving), [isMoving]);
  const mayResolve = useMay('administer');
  const actions = data && (
    <>
      {mayResolve && data.paymentId && AT_PAYPAL.includes(data.status) && (
        <Resolve paymentId={data.paymentId} />
      )}
      <Download path={path} fileName={`trace-${data.paymentId ?? 'reference'}.json`}>
        Download JSON
      </Download>
      <button type="button" onClick={() => print()}>
        Print
      </button>
    </>
  );
  return (
    <div className="stack document">
      <Screen
        title="Trace"
        about={
          <code>
            <Quoted text={reference} />
          </code>
        }
        actions={actions}
      >
        {trace.error?.status === 404 ? (
          <Unmatched reference={reference} />
        ) : (
          <Loaded from={trace}>{(found) => <Story trace={found} />}</Loaded>
        )}
      </Screen>
    </div>
  );
}

/** The search box takes mandates' ids too. */
function Unmatched({ reference }: { reference: string }): ReactNode {
  const { data, error } = useResource<Mandate>(`/v1/mandates/${encodeURIComponent(reference)}`);
  useEffect(() => {
    if (data) location.replace(linkTo('mandates', data.id));
  }, [data]);
  return !error ? (
    <Loading />
  ) : (
    <div className="panel">
      <Empty title="The ledger has no record with this reference">
        Give a payment's id, any PayPal id or a mandate's id, in full. A payment made a moment ago appears
        here by itself.
      </Empty>
    </div>
  );
}
