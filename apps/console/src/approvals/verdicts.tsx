import { useContext, type ReactNode } from 'react';
import type { Payment } from '#contracts';
import { ApiError, post } from '../api/http.js';
import { CallerContext } from '../shell/caller.js';
import { money, revealed } from '../text/format.js';
import { Confirm } from '../ui/buttons.js';
import { stillNeeded } from './tiers.js';

export const titleOf = ({ amount, currency, payeeName, payee }: Payment): string =>
  revealed(`${money(amount, currency)} to ${payeeName ?? payee}`);

export interface Answer {
  readonly payment: Payment;
  /** Why the answer did not count. */
  readonly conflict?: string;
}

export interface Reviewing {
  readonly onReviewed: (answer: Answer) => void;
}

/** Both ask first and name the payment, because the queue may move under a finger. */
export function Verdicts({ payment, onReviewed }: Reviewing & { payment: Payment }): ReactNode {
  const others = stillNeeded(payment.approvals, useContext(CallerContext));
  const review = (verb: string) => (note?: string) =>
    post<Payment>(`/v1/payments/${payment.id}/${verb}`, { note }).then(
      (reviewed): Answer => ({ payment: reviewed }),
      (error: unknown) => {
        // The dialog could not show a refusal: it may go with its card.
        if (error instanceof ApiError && [403, 409].includes(error.status))
          return { payment, conflict: error.message };
        throw error;
      },
    );
  return (
    <div className="actions verdict-buttons">
      <Confirm
        verb="Reject"
        question={`Reject ${titleOf(payment)}?`}
        look="danger"
        note="optional"
        act={review('reject')}
        onDone={onReviewed}
      >
        <p>Nothing is paid, and the amount goes back to the budget.</p>
      </Confirm>
      <Confirm
        verb="Approve"
        question={`Approve ${titleOf(payment)}?`}
        look="primary"
        note="optional"
        act={review('approve')}
        onDone={onReviewed}
      >
        <p>
          {others
            ? revealed(
                `Besides you, it needs ${others}. It goes to PayPal with the last approval, and yours cannot be taken back.`,
              )
            : 'It goes to PayPal at once, and cannot be recalled.'}
        </p>
      </Confirm>
    </div>
  );
}
