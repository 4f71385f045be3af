import type { ReactNode } from 'react';
import type { EventData, Trace } from '#contracts';
import { linkTo } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { exactly, money, revealed } from '../text/format.js';
import { Banner, Quoted } from '../ui/marks.js';
import { Chapter } from './chapter.js';

function dataOf<Type extends 'outlay.payment.held.v1' | 'outlay.payment.rejected.v1'>(
  { events }: Trace,
  type: Type,
): EventData<Type> | undefined {
  return events.find((event) => event.type === type)?.data as EventData<Type> | undefined;
}

export function Review({ trace }: { trace: Trace }): ReactNode {
  const held = dataOf(trace, 'outlay.payment.held.v1');
  return (
    <Chapter title="A person's review" aside={trace.review && exactly(trace.review.at)}>
      {held && (
        <p>
          It was held because the agent may pay at most {money(held.approvalAbove, held.instruction.currency)}{' '}
          alone.
        </p>
      )}
      <Answer trace={trace} />
    </Chapter>
  );
}

function Answer({ trace }: { trace: Trace }): ReactNode {
  const { review, status, paymentId } = trace;
  const mayApprove = useMay('approve');
  if (!review) {
    return status === 'held' ? (
      <Banner tone="waiting" title="Waiting for an approver">
        {mayApprove && paymentId && <a href={linkTo('approvals', paymentId)}>Review it</a>}
      </Banner>
    ) : (
      <Banner tone="quiet" title="Nobody reviewed it before it expired" />
    );
  }
  const { name, role } = review.by;
  const who = name === role ? name : `${name} (${role})`;
  // The rules are checked again on approval. What they then refuse was not the person's refusal.
  const breach = dataOf(trace, 'outlay.payment.rejected.v1')?.breaches?.[0];
  const title = breach
    ? `Approved by ${who}, but the mandate no longer allowed it`
    : `${review.approved ? 'Approved' : 'Rejected'} by ${who}`;
  const remarks = [review.note, breach?.message].filter(Boolean);
  return (
    <Banner tone={review.approved ? 'good' : 'bad'} title={revealed(title)}>
      {remarks.map((remark, nth) => (
        <p key={nth}>
          <Quoted text={remark} />
        </p>
      ))}
    </Banner>
  );
}
