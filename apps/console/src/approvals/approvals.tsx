import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { DirectoryPayee, Mandate, Payment, PaymentText } from '#contracts';
import { usePages } from '../api/use-pages.js';
import { LIVE_MS, useResource } from '../api/use-resource.js';
import { BudgetBar } from '../mandates/budget-bar.js';
import { linkTo } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { when } from '../text/format.js';
import { STATUS_LABELS, type Tone } from '../text/words.js';
import { Evidence, Reasoning } from '../trace/agent-text.js';
import { Empty, Facts, Screen } from '../ui/layout.js';
import { Loaded, Paged } from '../ui/loaded.js';
import { Badge, Banner, Quoted } from '../ui/marks.js';
import { stillNeeded } from './tiers.js';
import { titleOf, Verdicts, type Answer, type Reviewing } from './verdicts.js';

/** With an id, as a notification links to it, it shows that payment alone. */
export function Approvals({ id, showsAll }: { id: string; showsAll: boolean }): ReactNode {
  const mayApprove = useMay('approve');
  const isMine = mayApprove && !showsAll;
  const [last, setLast] = useState<Answer>();
  return (
    <Screen
      title="Approvals"
      about="These passed every rule, and are too large for an agent to pay alone."
      actions={
        id || isMine ? (
          <a href="#/approvals?all">All held payments</a>
        ) : (
          mayApprove && <a href="#/approvals">Those that wait for you</a>
        )
      }
    >
      {last && <Receipt answer={last} />}
      {id ? <One id={id} onReviewed={setLast} /> : <Queue isMine={isMine} onReviewed={setLast} />}
    </Screen>
  );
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
        {!conflict && payment.status === 'held' && (
          <Quoted text={`It stays held, and still needs ${stillNeeded(payment.approvals)}. `} />
        )}
        <a href={linkTo('trace', payment.id)}>Follow its trace</a>
      </Banner>
    </div>
  );
}

function One({ id, onReviewed }: Reviewing & { id: string }): ReactNode {
  const payment = useResource<Payment>(`/v1/payments/${encodeURIComponent(id)}`, LIVE_MS);
  return <Loaded from={payment}>{(data) => <Card payment={data} onReviewed={onReviewed} />}</Loaded>;
}

function Queue({ isMine, onReviewed }: Reviewing & { isMine: boolean }): ReactNode {
  const query = { status: isMine ? undefined : 'held', limit: 10 };
  const pages = usePages<Payment>(isMine ? '/v1/approvals' : '/v1/payments', query, LIVE_MS);
  const empty = (
    <div className="panel">
      {isMine ? (
        <Empty title="Nothing waits for you">A held payment that you can approve appears here.</Empty>
      ) : (
        <Empty title="Nothing waits for approval">
          A payment above its mandate's threshold appears here.
        </Empty>
      )}
    </div>
  );
  return (
    <Paged from={pages} empty={empty}>
      {(items) => items.map((payment) => <Card key={payment.id} payment={payment} onReviewed={onReviewed} />)}
    </Paged>
  );
}

/** A changed account ends a hold, so the one in force is a held payment's. An older payment may have gone elsewhere. */
function useAccount(
  { payee, payeeVersion, status }: Payment,
  mandate: Mandate | undefined,
): string | undefined {
  const path = payee && payeeVersion !== undefined ? `/v1/payees/${encodeURIComponent(payee)}` : undefined;
  const inForce = useResource<DirectoryPayee>(path).data?.inForce;
  if (!path) return mandate?.payees.find(({ id }) => id === payee)?.account;
  return status === 'held' || inForce?.version === payeeVersion ? inForce?.account : undefined;
}

function Card({ payment, onReviewed }: Reviewing & { payment: Payment }): ReactNode {
  const { id, status, agent, task, invoice, holdExpiresAt, review, approvals } = payment;
  const text = useResource<PaymentText>(`/v1/payments/${id}/text`);
  const mandate = useResource<Mandate>(`/v1/mandates/${encodeURIComponent(payment.mandateId)}`).data;
  const account = useAccount(payment, mandate);
  const needed = status === 'held' && stillNeeded(approvals);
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
              Approvals: approvals && approvals.required > 1 && `${approvals.given} of ${approvals.required}`,
              'Approved by': !!approvals?.by.length && (
                <Quoted text={approvals.by.map(({ by }) => by.name).join(', ')} />
              ),
              'Still needs': needed && <Quoted text={needed} />,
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
