import { useState, type ReactNode } from 'react';
import { Navigate } from 'react-router';
import { API } from '#api';
import { hasStatus } from '../api/errors.js';
import { LIVE_MS, useResource } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { Download } from '../ui/buttons.js';
import { Empty, Screen } from '../ui/layout.js';
import { Loaded, Loading } from '../ui/loaded.js';
import { Quoted } from '../ui/marks.js';
import { AT_PAYPAL, Settling } from './resolve.js';
import { Story } from './story.js';

export function TracePage({ id: reference }: { id: string }): ReactNode {
  const call = API.trace.trace({ reference });
  const [isSettled, setSettled] = useState(false);
  // A settled payment can still be reversed or contradicted, so it is only read less often.
  const trace = useResource(call, isSettled ? undefined : LIVE_MS);
  const { data } = trace;
  const isMoving =
    !data ||
    !data.proof.complete ||
    data.status === 'held' ||
    data.status === 'scheduled' ||
    AT_PAYPAL.includes(data.status);
  if (isSettled === isMoving) setSettled(!isMoving);
  const actions = data && (
    <>
      {data.decision && <Settling trace={data} />}
      {data.proof.complete && data.proof.verified && (
        <Download call={API.trace.bundle({ reference })} fileName={`${data.paymentId ?? 'reference'}.jsonl`}>
          Download the proof
        </Download>
      )}
      <Download call={call} fileName={`trace-${data.paymentId ?? 'reference'}.json`}>
        Download the data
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
        {hasStatus(trace.error, 404) ? (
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
  const { data, error } = useResource(API.mandates.get({ id: reference }), 'never');

  if (data) return <Navigate replace to={linkTo('mandates', data.id)} />;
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
