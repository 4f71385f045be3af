import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { API, type Call } from '#api';
import type { Freeze, Page } from '#contracts';
import { describeLifted, type Tone } from '#words';
import { post } from '../api/http.js';
import { LIVE_MS, SLOW_MS, useResource } from '../api/use-resource.js';
import { Integrity, LAST_VERIFICATION } from '../ledger/integrity.js';
import { useZone } from '../reconciliation/use-zone.js';
import { VerdictBanner } from '../reconciliation/verdict.js';
import { useMay } from '../shell/caller.js';
import { LiftQuestion, Waiting } from '../stops/lift.js';
import { receiptOfStop } from '../stops/stop-receipt.js';
import { Confirm, DialogButton } from '../ui/buttons.js';
import { Icon } from '../ui/icon.js';
import { Panel, Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { RefusalBars, SpendingBars } from './charts.js';

const DAYS = 30;
const COUNTED_UP_TO = 50;

export function Overview(): ReactNode {
  const summary = useResource(API.payments.summary({ query: { days: DAYS } }), SLOW_MS);
  const verification = useResource(LAST_VERIFICATION, SLOW_MS);
  const timeZone = useZone();
  const report = useResource(
    timeZone === undefined ? undefined : API.reconciliation.report({ query: { view: 'summary', timeZone } }),
    SLOW_MS,
  );
  const freeze = useResource(API.freeze.read(), LIVE_MS).data;
  return (
    <Screen
      title="Overview"
      about="What needs a person, and whether the books can be trusted."
      actions={
        useMay(freeze?.frozen ? 'administer' : 'freeze') && freeze && <FreezeSwitch frozen={freeze.frozen} />
      }
    >
      <Waiting waiting={freeze?.waiting} />
      <Panel title="Needs a person">
        <div className="tiles">
          <Tile
            text="Held for approval"
            tone="waiting"
            list={API.payments.list({ query: { status: 'held' } })}
            link="/approvals?all"
          />
          <Tile
            text="Unknown outcomes"
            tone="doubt"
            list={API.payments.list({ query: { status: 'unknown' } })}
            link="/decisions?status=unknown"
          />
          <Tile
            text="Open findings"
            tone="bad"
            list={API.findings.list({ query: { status: 'open' } })}
            link="/reconciliation?findings=all"
          />
          <Tile
            text="Payees to approve"
            tone="waiting"
            list={API.payees.list({ query: { status: 'pending' } })}
            link="/payees?status=pending"
          />
        </div>
      </Panel>
      <div className="columns">
        <Panel title="Ledger" actions={<Link to="/ledger">Open the ledger</Link>}>
          <Loaded from={verification}>{(data) => <Integrity of={data} />}</Loaded>
        </Panel>
        <Panel title="This month against PayPal" actions={<Link to="/reconciliation">Reconcile</Link>}>
          <Loaded from={report}>{(data) => <VerdictBanner of={data} />}</Loaded>
        </Panel>
      </div>
      <div className="columns">
        <Panel title="Spending" about={`Paid in the last ${DAYS} days, by UTC day`}>
          <Loaded from={summary}>{(data) => <SpendingBars of={data} days={DAYS} />}</Loaded>
        </Panel>
        <Panel title="Refusals by rule" about={`The first rule that failed, in the last ${DAYS} days`}>
          <Loaded from={summary}>{(data) => <RefusalBars of={data} />}</Loaded>
        </Panel>
      </div>
    </Screen>
  );
}

/** A count that could not be read never shows as zero. */
function Tile({
  text,
  tone,
  list,
  link,
}: {
  text: string;
  tone: Tone;
  list: Call<Page<unknown>>;
  link: string;
}): ReactNode {
  const { data, error } = useResource(
    { ...list, query: { ...list.query, limit: COUNTED_UP_TO } },
    2 * LIVE_MS,
  );
  const isRaised = Boolean(error ?? data?.items.length);
  return (
    <Link to={link} className={isRaised ? `tile raised ${error ? 'doubt' : tone}` : 'tile'}>
      <span>
        {text}
        {error && ': could not be loaded'}
      </span>
      <strong>
        {error ? '?' : data ? `${data.items.length}${data.next ? '+' : ''}` : '…'}
        {isRaised && !error && <Icon name={tone} />}
      </strong>
    </Link>
  );
}

function FreezeSwitch({ frozen }: Pick<Freeze, 'frozen'>): ReactNode {
  return frozen ? (
    <DialogButton verb="Lift the freeze" look="primary">
      <LiftQuestion
        verb="Lift the freeze"
        question="Let agents spend again?"
        source={API.freeze.read()}
        lift={async (body) => {
          const { lifted } = await post(API.freeze.unfreeze({ body }));
          return {
            title: 'You lifted the freeze',
            detail: lifted.count + lifted.unknownCount > 0 && describeLifted(lifted),
          };
        }}
      />
    </DialogButton>
  ) : (
    <Confirm
      verb="Freeze all spending"
      question="Freeze all spending?"
      look="danger"
      note="optional"
      act={(reason) =>
        post(API.freeze.freeze({ body: { reason } })).then((frozen) =>
          receiptOfStop('You froze all spending', frozen),
        )
      }
    >
      <p>
        Every proposal is refused until an admin lifts the freeze, and approved payments that are unsent wait.
      </p>
    </Confirm>
  );
}
