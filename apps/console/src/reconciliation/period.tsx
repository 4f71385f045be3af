import { DateTime } from 'luxon';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { boundsOf } from '../text/format.js';
import { binderOf, TextField } from '../ui/fields.js';
import { Quoted } from '../ui/marks.js';
import { useZone } from './use-zone.js';

/** Whole days, of which both count. */
type Days = Record<'from' | 'to', string>;

export interface Period {
  readonly days: Days;
  readonly timeZone: string | undefined;
  /** False for the default, which is this month up to now. */
  readonly isChosen: boolean;
  /** For a request. Undefined while the fields hold no period, so that nothing is shown or downloaded for another. */
  readonly query: (Partial<Days> & { timeZone: string }) | undefined;
  readonly problems: Partial<Days>;
  /** Without days, the default. */
  readonly choose: (days?: Days) => void;
}

function daysOfMonth(monthsAgo: number, zone: string | undefined): Days {
  // Today as that zone has it, which at the turn of a month is not the browser's.
  const day = DateTime.now()
    .setZone(zone || 'UTC')
    .minus({ months: monthsAgo });
  return {
    from: day.startOf('month').toISODate() ?? '',
    to: (monthsAgo === 0 ? day : day.endOf('month')).toISODate() ?? '',
  };
}

function problemsIn({ from, to }: Days): Partial<Days> {
  // Links of release 1 may hold instants.
  const isBound = (text: string): boolean => boundsOf(text, 'UTC') !== undefined || /^\d{4}-.*T/.test(text);
  if (!isBound(from)) return { from: 'Choose a day.' };
  if (!isBound(to)) return { to: 'Choose a day.' };
  return to < from ? { to: 'This must not be before "From".' } : {};
}

/** The fields, the address and every request have the same days. The address names their zone, so that it can be shared. */
export function usePeriod(): Period {
  const [address, setAddress] = useSearchParams();
  const usualZone = useZone();
  const timeZone = address.get('zone') ?? usualZone;
  const isChosen = address.has('from');
  const month = daysOfMonth(0, timeZone);
  const days = isChosen ? { from: address.get('from') ?? '', to: address.get('to') ?? month.to } : month;
  const problems = problemsIn(days);
  const isReady = timeZone !== undefined && Object.keys(problems).length === 0;
  const choose = (chosen?: Days): void => {
    const { from, to, zone, ...others } = Object.fromEntries(address);
    setAddress({ ...others, ...chosen, ...(chosen && timeZone && { zone: timeZone }) }, { replace: true });
  };
  return {
    days,
    timeZone,
    isChosen,
    problems,
    choose,
    query: isReady ? { ...(isChosen && days), timeZone } : undefined,
  };
}

export function PeriodFields({ of: { days, timeZone, problems, choose } }: { of: Period }): ReactNode {
  const bind = binderOf(days, choose);
  return (
    <div className="period">
      <TextField label="From" type="date" problem={problems.from} {...bind('from')} />
      <TextField label="To" type="date" problem={problems.to} {...bind('to')} />
      <div className="actions">
        <button type="button" onClick={() => choose()}>
          This month
        </button>
        <button type="button" onClick={() => choose(daysOfMonth(1, timeZone))}>
          Last month
        </button>
        {timeZone && (
          <small>
            Days in <Quoted text={timeZone} />
          </small>
        )}
      </div>
    </div>
  );
}
