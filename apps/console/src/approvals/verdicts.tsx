import { useContext, type ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { Payment } from '#contracts';
import { money, reasonName } from '#words';
import { orReadBack } from '../api/errors.js';
import { get, post } from '../api/http.js';
import { LIVE_MS, useResource } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { CallerContext, useIsMe } from '../shell/caller.js';
import { DialogButton } from '../ui/buttons.js';
import { Question } from '../ui/dialog.js';
import { Banner, Quoted } from '../ui/marks.js';
import type { Receipt } from '../ui/receipt.js';
import { stillNeeded } from './tiers.js';

export function titleOf({ amount, currency, payeeName, payee, rail, captureId }: Payment): string {
  const sum = money(amount, currency);
  return rail === 'refund'
    ? `a refund of ${sum} from capture ${captureId}`
    : `${sum} to ${payeeName ?? payee}`;
}

/** Both ask first and name the payment, because the queue may move under a finger. */
export function Verdicts({ payment }: { payment: Payment }): ReactNode {
  const isMe = useIsMe();
  return (
    <div className="actions verdict-buttons">
      <DialogButton verb="Reject" look="danger">
        <Answer first={payment} isApproval={false} />
      </DialogButton>
      {payment.approvals?.by.some(({ by }) => isMe(by)) ? (
        <span className="muted">You have approved it.</span>
      ) : (
        <DialogButton verb="Approve" look="primary">
          <Answer first={payment} isApproval />
        </DialogButton>
      )}
    </div>
  );
}

function receiptFor(payment: Payment, isApproval: boolean): Receipt {
  return {
    tone: isApproval ? 'good' : 'quiet',
    title: `You ${isApproval ? 'approved' : 'rejected'} ${titleOf(payment)}`,
    detail: (
      <>
        {payment.status === 'held' && (
          <Quoted text={`It stays held, and still needs ${stillNeeded(payment.approvals)}. `} />
        )}
        <Link to={linkTo('trace', payment.id)}>Follow its trace</Link>
      </>
    ),
  };
}

function endingOf({ status, review, statusDetail }: Payment): string {
  if (review && review.by.role !== 'system')
    return `${review.by.name} has ${status === 'rejected' ? 'rejected' : 'approved'} it meanwhile`;
  return status === 'expired' ? 'It has expired meanwhile' : `It is no longer held. ${statusDetail ?? ''}`;
}

/** It follows the payment, so that a colleague's answer shows while the note is being written. */
function Answer({ first, isApproval }: { first: Payment; isApproval: boolean }): ReactNode {
  const { id } = first;
  const payment = useResource(API.payments.get({ id }), LIVE_MS).data ?? first;
  const others = stillNeeded(payment.approvals, useContext(CallerContext));
  const isMe = useIsMe();
  const hasMyAnswer = ({ status, review, approvals }: Payment): boolean =>
    isApproval
      ? (approvals?.by.some(({ by }) => isMe(by)) ?? false)
      : status === 'rejected' && isMe(review?.by);
  const answer = async (note?: string): Promise<Receipt> => {
    const sending = post(API.payments[isApproval ? 'approve' : 'reject']({ id, body: { note } }));
    return receiptFor(
      await orReadBack(sending, () => get(API.payments.get({ id })).then((now) => hasMyAnswer(now) && now)),
      isApproval,
    );
  };
  const isTooLate = payment.status !== 'held' && !hasMyAnswer(payment);
  const verb = isApproval ? 'Approve' : 'Reject';
  const effect = others
    ? `Besides you, it needs ${others}. It goes to PayPal with the last approval, and yours cannot be taken back.`
    : 'It goes to PayPal at once, and cannot be recalled.';
  return (
    <Question
      verb={verb}
      question={`${verb} ${titleOf(first)}?`}
      look={isApproval ? 'primary' : 'danger'}
      note="optional"
      act={answer}
      isBlocked={isTooLate}
    >
      {isTooLate ? (
        <Banner tone="doubt" role="alert" title={endingOf(payment)}>
          Your answer and your note were not recorded.
        </Banner>
      ) : hasMyAnswer(payment) ? (
        <Banner tone="good" title="Your answer is recorded" />
      ) : (
        <>
          {isApproval &&
            payment.concerns?.map(({ reason, message }) => (
              <Banner key={message} tone="waiting" title={reasonName(reason)} />
            ))}
          <p>
            <Quoted text={isApproval ? effect : 'Nothing is paid, and the amount goes back to the budget.'} />
          </p>
        </>
      )}
    </Question>
  );
}
