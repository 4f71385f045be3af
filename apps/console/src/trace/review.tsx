import type { ReactNode } from 'react';
import type { Trace } from '#contracts';
import { linkTo } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { exactly, money, revealed } from '../text/format.js';
import { Banner, Quoted } from '../ui/marks.js';
import { Chapter } from './chapter.js';

export function Review({ trace }: { trace: Trace }): ReactNode {
  const { tiers: [lowest] = [], approvals = [], review, decision } = trace;
  const earlier = review?.approved ? approvals.slice(0, -1) : approvals;
  return (
    <Chapter title="A person's review" aside={trace.review && exactly(trace.review.at)}>
      {lowest && decision && (
        <p>
          It was held because the agent may pay at most {money(lowest.above, decision.proposal.currency)}
          {lowest.within && ` to one payee within ${lowest.within}`} alone.
        </p>
      )}
      {earlier.map(({ by, at }) => (
        <p key={by.id}>
          Approved by <Quoted text={by.name} /> on {exactly(at)}.
        </p>
      ))}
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
  const verb = review.approved ? 'Approved' : role === 'agent' ? 'Withdrawn' : 'Rejected';
  const title = review.cause ? 'It ended because the mandate no longer allowed it' : `${verb} by ${who}`;
  const remarks = [review.note, review.cause].filter(Boolean);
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
