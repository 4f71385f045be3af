import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { Mandate, Payment, PaymentText } from '#contracts';
import { ApiError, post } from '../api/http.js';
import { usePages } from '../api/use-pages.js';
import { LIVE_MS, useResource } from '../api/use-resource.js';
import { BudgetBar } from '../mandates/budget-bar.js';
import { linkTo } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { money, revealed, when } from '../text/format.js';
import { STATUS_LABELS, type Tone } from '../text/words.js';
import { Evidence, Reasoning } from '../trace/agent-text.js';
import { Confirm } from '../ui/buttons.js';
import { Empty, Facts, Screen } from '../ui/layout.js';
import { Loaded, Paged } from '../ui/loaded.js';
import { Badge, Banner, Quoted } from '../ui/marks.js';

const titleOf = ({ amount, currency, payeeName, payee }: Payment): string =>
  revealed(`${money(amount, currency)} to ${payeeName ?? payee}`);

/** With an id, as a notification links to it, it shows that payment alone. */
export function Approvals({ id }: { id: string }): ReactNode {
  const [last, setLast] = useState<Answer>();
  return (
    <Screen
      title="Approvals"
      about="These passed every rule, and are too large for an agent to pay alone."
      actions={id && <a href="#/approvals">All held payments</a>}
    >
      {last && <Receipt answer={last} />}
      {id ? <One id={id} onReviewed={setLast} /> : <Queue onReviewed={setLast} />}
    </Screen>
  );
}

interface Answer {
  readonly payment: Payment;
  /** Why the answer did not count. */
  readonly conflict?: string;
}

interface Reviewing {
  readonly onReviewed: (answer: Answer) => void;
}

/** The card that was answered leaves the queue, so this takes over its focus. */
function Receipt({ answer }: { answer: Answer }): ReactNode {
  const { payment, conflict } = answer;
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.focus(), [answer]);
  const isRejected = payment.status === 'rejected';
  const [tone, title]: [Tone, string] = conflict
    ? ['bad', `Your answer to ${titleOf(payment)} was refused`]
    : [isRejected ? 'quiet' : 'good', `You ${isRejected ? 'rejected' : 'approved'} ${titleOf(payment)}`];
  return (
    <div ref={box} tabIndex={-1}>
      <Banner role={conflict ? 'alert' : 'status'} tone={tone} title={title}>
        {conflict && <Quoted text={`${conflict} `} />}
        <a href={linkTo('trace', payment.id)}>Follow its trace</a>
      </Banner>
    </div>
  );
}

function One({ id, onReviewed }: Reviewing & { id: string }): ReactNode {
  const payment = useResource<Payment>(`/v1/payments/${encodeURIComponent(id)}`, LIVE_MS);
  return <Loaded from={payment}>{(data) => <Card payment={data} onReviewed={onReviewed} />}</Loaded>;
}

function Queue({ onReviewed }: Reviewing): ReactNode {
  const pages = usePages<Payment>('/v1/payments', { status: 'held', limit: 10 }, LIVE_MS);
  const empty = (
    <div className="panel">
      <Empty title="Nothing waits for approval">A payment above its mandate's threshold appears here.</Empty>
    </div>
  );
  return (
    <Paged from={pages} empty={empty}>
      {(items) => items.map((payment) => <Card key={payment.id} payment={payment} onReviewed={onReviewed} />)}
    </Paged>
  );
}

function Card({ payment, onReviewed }: Reviewing & { payment: Payment }): ReactNode {
  const { id, status, agent, task, invoice, holdExpiresAt, review } = payment;
  const text = useResource<PaymentText>(`/v1/payments/${id}/text`);
  const mandate = useResource<Mandate>(`/v1/mandates/${encodeURIComponent(payment.mandateId)}`).data;
  const account = mandate?.payees.find((each) => each.id === payment.payee)?.account;
  const mayApprove = useMay('approve');
  return (
    <article className="panel">
      <div className="headline">
        <h2 className="amount">{titleOf(payment)}</h2>
        <Badge {...STATUS_LABELS[status]} />
      </div>
      <div className="columns roomy">
        <div className="stack">
          <Facts
            of={{
              Account: account && <Quoted text={account} />,
              Agent: <Quoted text={task ? `${agent}, for ${task}` : agent} />,
              For: <Quoted text={`${payment.intent}, ${payment.audience}`} />,
              Invoice: invoice && <Quoted text={invoice} />,
              Proposed: when(payment.decidedAt),
              Expires: status === 'held' && holdExpiresAt && when(holdExpiresAt),
              'Reviewed by': review && <Quoted text={review.by.name} />,
            }}
          />
          {mandate && <BudgetBar budget={mandate.budget} currency={mandate.currency} />}
        </div>
        <Loaded from={text}>
          {(data) => (
            <>
              <div className="stack close">
                <h3>The agent's reasoning</h3>
                <Reasoning text={data} />
              </div>
              <div className="stack close">
                <h3>What it says it read</h3>
                <Evidence text={data} sought={payment} />
              </div>
            </>
          )}
        </Loaded>
      </div>
      <footer>
        <a href={linkTo('trace', id)}>See the whole trace</a>
        {status === 'held' && mayApprove && <Verdicts payment={payment} onReviewed={onReviewed} />}
      </footer>
    </article>
  );
}

/** Both ask first and name the payment, because the queue may move under a finger. */
function Verdicts({ payment, onReviewed }: Reviewing & { payment: Payment }): ReactNode {
  const review = (verb: string) => (note?: string) =>
    post<Payment>(`/v1/payments/${payment.id}/${verb}`, { note }).then(
      (reviewed): Answer => ({ payment: reviewed }),
      (error: unknown) => {
        // The dialog could not show a conflict: it goes with its card.
        if (error instanceof ApiError && error.status === 409) return { payment, conflict: error.message };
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
        <p>It goes to PayPal at once, and cannot be recalled.</p>
      </Confirm>
    </div>
  );
}
