import { useState, type ReactNode } from 'react';
import type { Mandate, Registration, Stopped, Terms } from '#contracts';
import { counted, listed, money, withMoney } from '#words';
import { linkTo } from '../shell/address.js';
import { Question, type QuestionProps } from '../ui/dialog.js';
import { Banner, Quoted } from '../ui/marks.js';
import { byId, Table, type Column } from '../ui/table.js';
import { BacktestOf } from './backtest.js';
import { Differences } from './differences.js';
import { termsIn } from './draft.js';
import { dryRun, register } from './register.js';

const HOLD_COLUMNS: Column<Stopped['holds'][number]>[] = [
  { name: 'Held payment', kind: 'tight', cell: ({ amount, currency }) => money(amount, currency) },
  { name: 'Payee', cell: ({ payee }) => payee },
  { name: 'Why it ends', kind: 'wide', cell: ({ cause }) => withMoney(cause) },
];

export const describeStopped = ({ holdCount, taskCount }: Stopped): string =>
  [holdCount > 0 && counted(holdCount, 'held payment'), taskCount > 0 && counted(taskCount, 'task')]
    .filter(Boolean)
    .join(' and ');

const idsIn = ({ holds, tasks }: Stopped): string[] => [...holds, ...tasks].map(({ id }) => id);

export function AmendmentReview({
  mandate,
  terms,
  foreseen,
}: {
  mandate: Mandate;
  terms: Terms;
  foreseen: Registration;
}): ReactNode {
  const [{ stopped, warnings, status, budget }, setSeen] = useState(foreseen);
  const amend: QuestionProps['act'] = async () => {
    const now = await dryRun(terms);
    const seen = new Set(idsIn(stopped));
    if (idsIn(now.stopped).some((id) => !seen.has(id))) {
      setSeen(now);
      throw new Error('It would now stop more than was shown, so nothing was changed. Read the list again.');
    }
    const done = await register(terms);
    const ended = describeStopped(done.stopped);
    return {
      title: 'You amended the mandate',
      detail: [ended && `That ended ${ended}.`, done.status === 'paused' && 'It stays paused.']
        .filter(Boolean)
        .join(' '),
      page: linkTo('mandates', done.id),
    };
  };
  return (
    <Question
      verb="Replace the terms"
      question={`Amend ${mandate.name ?? `the mandate of ${mandate.agent}`}?`}
      act={amend}
      isWide
    >
      <h3>What changes</h3>
      <Differences before={termsIn(mandate)} after={terms} />
      <p>
        <Quoted
          text={`What was used carries over, which leaves ${money(budget.remaining, terms.currency)}.`}
        />
        {status === 'paused' && ' The mandate is paused, and stays so.'}
      </p>
      {warnings.map((warning) => (
        <Banner key={warning} tone="doubt" title={warning} />
      ))}
      <h3>What it stops</h3>
      {describeStopped(stopped) ? (
        <Banner tone="waiting" title={`It ends ${describeStopped(stopped)}`}>
          {stopped.taskCount > 0 &&
            `Tasks end because this mandate has no name yet: ${listed(stopped.tasks.map(({ task }) => task))}.`}
        </Banner>
      ) : (
        <p>No held payment and no task ends.</p>
      )}
      {stopped.holds.length > 0 && (
        <Table columns={HOLD_COLUMNS} rows={stopped.holds} keyOf={byId} pageRows={5} />
      )}
      <h3>Had these terms been in force</h3>
      <BacktestOf mandate={mandate} terms={terms} />
    </Question>
  );
}
