import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { Call } from '#api';
import type { Lift, LiftBody, PaymentSum } from '#contracts';
import { describeWaiting } from '#words';
import { invalid, messageOf } from '../api/errors.js';
import { LIVE_MS, useResource } from '../api/use-resource.js';
import { Question } from '../ui/dialog.js';
import { ChoiceField } from '../ui/fields.js';
import { Banner } from '../ui/marks.js';
import type { Receipt } from '../ui/receipt.js';

const CHOICES: Readonly<Record<Lift, string>> = {
  release: 'Release: send them',
  drop: 'Drop: end them and free their budget',
};

interface WaitingProps {
  readonly waiting: PaymentSum | undefined;
  /** Narrows the list of them. */
  readonly filters?: Readonly<Record<string, string>>;
}

export function Waiting({ waiting, filters }: WaitingProps): ReactNode {
  return (
    waiting &&
    waiting.count > 0 && (
      <Banner tone="waiting" title={describeWaiting(waiting)}>
        <Link to={`/decisions?${new URLSearchParams({ waiting: 'true', ...filters }).toString()}`}>
          See them
        </Link>
      </Banner>
    )
  );
}

/** Lifts a pause or the freeze. It reads what waits while it is open, and takes no default for that. */
export function LiftQuestion({
  source,
  filters,
  lift,
  children,
  ...question
}: Pick<WaitingProps, 'filters'> & {
  verb: string;
  question: string;
  source: Call<{ waiting?: PaymentSum | undefined }>;
  lift: (body: LiftBody) => Promise<Receipt>;
  children?: ReactNode;
}): ReactNode {
  const { data, error } = useResource(source, LIVE_MS);
  const [waiting, setWaiting] = useState<Lift | ''>('');
  const mustChoose = (data?.waiting?.count ?? 0) > 0;
  const act = async (reason?: string): Promise<Receipt> => {
    if (mustChoose && !waiting) throw invalid('waiting', 'Choose what becomes of the payments that wait.');
    return lift({ reason, waiting: waiting || undefined });
  };
  return (
    <Question {...question} note="optional" isBlocked={!data} act={act}>
      {children}
      {!data && <p className="muted">{error ? messageOf(error) : 'Looking for payments that wait…'}</p>}
      <Waiting waiting={data?.waiting} filters={filters} />
      {mustChoose && (
        <ChoiceField
          label="The payments that wait"
          name="waiting"
          required
          choices={CHOICES}
          value={waiting}
          onChange={setWaiting}
        />
      )}
    </Question>
  );
}
