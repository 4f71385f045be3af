import { useEffect, type ReactNode } from 'react';
import { API } from '#api';
import type { Backtest, Mandate, Terms, Verdict } from '#contracts';
import { counted, grouped, money, reasonName, RULE_NAMES, type Label } from '#words';
import { get } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { when } from '../text/format.js';
import { Facts } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Badge, Banner, Lines } from '../ui/marks.js';
import { byId, FirstOf, Table, type Column } from '../ui/table.js';

type Changed = Backtest['changed'][number];

const LABELS: Readonly<Record<Verdict, Label>> = {
  ALLOW: { tone: 'good', text: 'Allowed' },
  HOLD: { tone: 'waiting', text: 'Held' },
  DENY: { tone: 'bad', text: 'Refused' },
};

const answerOf = ({ verdict, rule, reason }: Changed['old']): ReactNode => (
  <Lines
    main={<Badge {...LABELS[verdict]} />}
    under={reason && `${rule ? `${RULE_NAMES[rule]}: ` : ''}${reasonName(reason)}`}
  />
);

const COLUMNS: Column<Changed>[] = [
  {
    name: 'Proposal',
    kind: 'wide',
    cell: ({ amount, currency, payee, decidedAt }) => (
      <Lines main={`${money(amount, currency)} to ${payee ?? 'no named payee'}`} under={when(decidedAt)} />
    ),
  },
  { name: 'Was', cell: ({ old }) => answerOf(old) },
  { name: 'Would be', cell: (changed) => answerOf(changed.new) },
];

const LOOK_BACK_MS = 90 * 86_400_000;

/** Replays proposals and checks under the draft: this version's, and any of the last 90 days. Nothing is recorded. */
export function BacktestOf({ mandate, terms }: { mandate: Mandate; terms: Terms }): ReactNode {
  const { run, result, error, isBusy } = useAction<Backtest>();
  const { id: mandateId, rootId, createdAt } = mandate;
  const from =
    mandateId === rootId
      ? undefined
      : new Date(Math.min(Date.parse(createdAt), Date.now() - LOOK_BACK_MS)).toISOString();
  const reload = (): void => run(() => get(API.backtests.run({ body: { mandateId, terms, from } })));
  useEffect(reload, []);
  return (
    <Loaded from={{ data: result, error, isFetching: isBusy, reload }}>
      {(data) => <Outcome of={data} />}
    </Loaded>
  );
}

function Outcome({
  of: { from, counts, recordedCounts, changed, changedCount, notJudged, notJudgedCount },
}: {
  of: Backtest;
}): ReactNode {
  const all = counts.ALLOW + counts.HOLD + counts.DENY;
  if (all === 0) return <p>Nothing was proposed since {when(from)}, so there is nothing to replay.</p>;
  const figures = (Object.keys(LABELS) as Verdict[]).map((verdict): [string, string] => [
    LABELS[verdict].text,
    `${grouped(String(counts[verdict]))} (was ${grouped(String(recordedCounts[verdict]))})`,
  ]);
  return (
    <>
      <p>
        Of {counted(all, 'proposal')} since {when(from)},{' '}
        {changedCount === 0 ? 'none' : grouped(String(changedCount))} would have had another answer.
      </p>
      <Facts across of={Object.fromEntries(figures)} />
      {notJudgedCount > 0 && (
        <Banner
          tone="doubt"
          title={`${counted(notJudgedCount, 'proposal')} could not be judged by every rule`}
        >
          {notJudged[0]?.message}
        </Banner>
      )}
      {changed.length > 0 && <Table columns={COLUMNS} rows={changed} keyOf={byId} pageRows={5} />}
      <FirstOf shown={changed.length} all={changedCount} />
    </>
  );
}
