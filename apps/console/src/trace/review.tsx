import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { Trace } from '#contracts';
import { describeReview, earlierApprovals, whyWasHeld } from '#words';
import { LIVE_MS, useResource } from '../api/use-resource.js';
import { stillNeeded, Tiers } from '../approvals/tiers.js';
import { linkTo } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { exactly } from '../text/format.js';
import { Banner, Quoted } from '../ui/marks.js';
import { Chapter } from './chapter.js';

export function Review({ trace }: { trace: Trace }): ReactNode {
  return (
    <Chapter title="A person's review" aside={trace.review && exactly(trace.review.at)}>
      {whyWasHeld(trace).map(({ title, text }) => (
        <p key={text}>
          <strong>
            <Quoted text={`${title}.`} />
          </strong>{' '}
          <Quoted text={text} />
        </p>
      ))}
      {earlierApprovals(trace).map(({ by, at, note }) => (
        <p key={by.id}>
          Approved by <Quoted text={by.name} /> on {exactly(at)}. {note && <Quoted text={note} />}
        </p>
      ))}
      <Answer trace={trace} />
    </Chapter>
  );
}

function Waiting({ paymentId }: { paymentId: string }): ReactNode {
  const payment = useResource(API.payments.get({ id: paymentId }), LIVE_MS).data;
  return (
    <>
      {payment?.approvals && <Tiers of={payment} />}
      <Banner tone="waiting" title={`Waiting for ${stillNeeded(payment?.approvals) || 'an approver'}`}>
        {useMay('approve') && <Link to={linkTo('approvals', paymentId)}>Review it</Link>}
      </Banner>
    </>
  );
}

function Answer({ trace }: { trace: Trace }): ReactNode {
  const { review, status, paymentId, approvals, run } = trace;
  if (!review && run && status === 'held')
    return <Banner tone="waiting" title="Waiting for its run to be approved" />;
  if (!review) {
    return status === 'held' && paymentId ? (
      <Waiting paymentId={paymentId} />
    ) : (
      <Banner
        tone="quiet"
        title={
          approvals?.length
            ? 'It expired before it had all its approvals'
            : 'Nobody reviewed it before it expired'
        }
      />
    );
  }
  const remarks = [review.note, review.cause].filter(Boolean);
  return (
    <Banner tone={review.approved ? 'good' : 'bad'} title={describeReview(review)}>
      {remarks.map((remark, nth) => (
        <p key={nth}>
          <Quoted text={remark} />
        </p>
      ))}
    </Banner>
  );
}
