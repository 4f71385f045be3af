import type { ReactNode } from 'react';
import { API } from '#api';
import type { ExpectedPayment } from '#contracts';
import { counted, money, textsOf, type Label } from '#words';
import { orReadBack } from '../api/errors.js';
import { get, post } from '../api/http.js';
import { usePages } from '../api/use-pages.js';
import { LimitBar } from '../mandates/budget-bar.js';
import { useFilters } from '../shell/address.js';
import { useIsMe, useMay } from '../shell/caller.js';
import { when } from '../text/format.js';
import { Confirm, DialogButton } from '../ui/buttons.js';
import { binderOf, ChoiceField } from '../ui/fields.js';
import { Empty, Facts, Panel, Screen } from '../ui/layout.js';
import { Paged } from '../ui/loaded.js';
import { Badge } from '../ui/marks.js';
import type { Receipt } from '../ui/receipt.js';
import { KIND_NAMES, StateExpected } from './state-expected.js';

const LABELS: Readonly<Record<ExpectedPayment['status'], Label>> = {
  awaiting_confirmation: { tone: 'waiting', text: 'Waits for a second person' },
  scheduled: { tone: 'moving', text: 'Scheduled' },
  active: { tone: 'good', text: 'Active' },
  ended: { tone: 'quiet', text: 'Ended' },
};

export function ExpectedPayments(): ReactNode {
  const [filters, setFilters] = useFilters<{ status: ExpectedPayment['status'] | '' }>({ status: '' });
  const pages = usePages(API.expectedPayments.list({ query: { ...filters, limit: 10 } }));
  const empty = (
    <div className="panel">
      <Empty title={filters.status ? 'None has this status' : 'No payment is expected'}>
        Every debit that is neither decided nor expected is a finding.
      </Empty>
    </div>
  );
  return (
    <Screen
      title="Expected payments"
      about="What may leave the account without a decision, such as a subscription."
      actions={
        useMay('reconcile') && (
          <DialogButton verb="State an expected payment" look="primary">
            <StateExpected />
          </DialogButton>
        )
      }
    >
      <div className="actions">
        <ChoiceField
          label="Status"
          choices={{ '': 'Any', ...textsOf(LABELS) }}
          {...binderOf(filters, setFilters)('status')}
        />
      </div>
      <Paged from={pages} empty={empty}>
        {(items) => items.map((item) => <Card key={item.id} of={item} />)}
      </Paged>
    </Screen>
  );
}

function factsOf(expected: ExpectedPayment): Record<string, string | undefined> {
  const { counterparty, kind, currency, by, statedAt, confirmation, ending, isWithdrawn, use } = expected;
  return {
    Covers: counterparty ? `Payments to ${counterparty}` : kind && KIND_NAMES[kind],
    'Most per payment': money(expected.maxPerPayment, currency),
    Valid: `${when(expected.validFrom)} up to ${when(expected.validUntil)}`,
    Stated: `${by.name}, ${when(statedAt)}: ${expected.reason}`,
    Confirmed: confirmation && `${confirmation.by.name}, ${when(confirmation.at)}`,
    [isWithdrawn ? 'Withdrawn' : expected.status === 'ended' ? 'Ended' : 'Ends early']:
      ending &&
      `${ending.by.name}, ${isWithdrawn ? when(ending.at) : `as of ${when(ending.endsAt)}`}${ending.reason ? `: ${ending.reason}` : ''}`,
    'Covered so far': `${money(use.amount, currency)} in ${counted(use.count, 'payment')}${use.statedAfter > 0 ? `, ${use.statedAfter} of them made before it was stated` : ''}`,
  };
}

function Card({ of: expected }: { of: ExpectedPayment }): ReactNode {
  const { id, name, status, currency, use, by, isWithdrawn } = expected;
  const [mayReconcile, isMe] = [useMay('reconcile'), useIsMe()];
  const read = API.expectedPayments.read({ id });
  // The API answers a repeat like the first call, so only its answer says whose doing it was.
  const confirm = async (): Promise<Receipt> => {
    const readBack = () => get(read).then((now) => now.confirmation && now);
    const { confirmation } = await orReadBack(post(API.expectedPayments.confirm({ id })), readBack);
    return {
      title: isMe(confirmation?.by)
        ? `You confirmed ${name}`
        : `${confirmation?.by.name} had confirmed ${name} already`,
    };
  };
  const end = async (reason?: string): Promise<Receipt> => {
    const readBack = () => get(read).then((now) => now.status === 'ended' && now);
    const now = await orReadBack(post(API.expectedPayments.end({ id, body: { reason } })), readBack);
    const ender = now.ending?.endsAt === expected.ending?.endsAt ? undefined : now.ending?.by;
    if (isMe(ender)) return { tone: 'quiet', title: `You ended ${name}` };
    return {
      tone: 'quiet',
      title: ender ? `${ender.name} had ended ${name} already` : `${name} had ended already`,
    };
  };
  const withdraw = async (reason = ''): Promise<Receipt> => {
    const readBack = () => get(read).then((now) => now.isWithdrawn && now);
    const { ending } = await orReadBack(
      post(API.expectedPayments.withdraw({ id, body: { reason } })),
      readBack,
    );
    return {
      tone: 'quiet',
      title: isMe(ending?.by) ? `You withdrew ${name}` : `${ending?.by.name} had withdrawn ${name} already`,
    };
  };
  const limits = use.limits.map((limit, nth) => <LimitBar key={nth} of={limit} currency={currency} />);
  const actions = (
    <>
      <Badge {...LABELS[status]} {...(isWithdrawn && { text: 'Withdrawn' })} />
      {mayReconcile && status === 'awaiting_confirmation' && !isMe(by) && (
        <Confirm verb="Confirm" question={`Confirm ${name}?`} look="primary" act={confirm}>
          <Facts of={factsOf(expected)} />
          {limits}
        </Confirm>
      )}
      {mayReconcile && status !== 'ended' && (
        <Confirm verb="End" question={`End ${name} now?`} look="danger" note="optional" act={end}>
          <p>What it has covered stays covered. A later debit is a finding.</p>
        </Confirm>
      )}
      {mayReconcile && !isWithdrawn && (
        <Confirm
          verb="Withdraw"
          question={`Withdraw ${name} whole?`}
          look="danger"
          note="required"
          act={withdraw}
        >
          <p>
            Do this if it was stated by mistake. Each payment that it has covered ({use.count} so far) becomes
            a finding, which alerts and may freeze spending. You can then state it again under its name.
          </p>
        </Confirm>
      )}
    </>
  );
  return (
    <Panel title={name} actions={actions}>
      <div className="columns roomy">
        <Facts of={factsOf(expected)} />
        <div className="stack">
          {limits.length > 0 ? (
            limits
          ) : (
            <p className="muted">It has no limit, so any number of payments fit.</p>
          )}
        </div>
      </div>
    </Panel>
  );
}
