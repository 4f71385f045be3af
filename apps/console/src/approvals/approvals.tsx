import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import { API } from '#api';
import type { Mandate, Payment } from '#contracts';
import { money, STATUS_LABELS, whyHeld, describeRemainder } from '#words';
import { usePages } from '../api/use-pages.js';
import { LIVE_MS, useResource } from '../api/use-resource.js';
import { BudgetBar } from '../mandates/budget-bar.js';
import { linkTo } from '../shell/address.js';
import { useMay } from '../shell/caller.js';
import { when } from '../text/format.js';
import { Documents } from '../trace/documents.js';
import { Evidence, Reasoning } from '../trace/agent-text.js';
import { Empty, Facts, Screen } from '../ui/layout.js';
import { Loaded, Paged } from '../ui/loaded.js';
import { Badge, Banner, Quoted } from '../ui/marks.js';
import { Causes, Similar, UnusualFacts } from './causes.js';
import { RefundFacts } from './refund.js';
import { stillNeeded, Tiers } from './tiers.js';
import { titleOf, Verdicts } from './verdicts.js';

/** With an id, as a notification links to it, it shows that payment alone. */
export function Approvals({ id }: { id: string }): ReactNode {
  const [query] = useSearchParams();
  const mayApprove = useMay('approve');
  const isMine = mayApprove && !query.has('all');
  const requests = useResource(API.payees.list({ query: { status: 'pending', limit: 1 } })).data;
  return (
    <Screen
      title="Approvals"
      about="These are too large for an agent to pay alone, or may be a mistake."
      actions={
        id || isMine ? (
          <Link to="/approvals?all">All held payments</Link>
        ) : (
          mayApprove && <Link to="/approvals">Those that wait for you</Link>
        )
      }
    >
      {!id && !!requests?.items.length && (
        <Banner tone="waiting" title="Payees wait for approval too">
          <Link to="/payees?status=pending">See the requests</Link>
        </Banner>
      )}
      {id ? <One id={id} /> : <Queue isMine={isMine} />}
    </Screen>
  );
}

function One({ id }: { id: string }): ReactNode {
  const payment = useResource(API.payments.get({ id }), LIVE_MS);
  return <Loaded from={payment}>{(data) => <Card payment={data} />}</Loaded>;
}

function Queue({ isMine }: { isMine: boolean }): ReactNode {
  const limit = 10;
  const pages = usePages(
    isMine
      ? API.payments.waiting({ query: { limit } })
      : API.payments.list({ query: { status: 'held', limit } }),
    LIVE_MS,
  );
  const empty = (
    <div className="panel">
      {isMine ? (
        <Empty title="Nothing waits for you">A held payment that you can approve appears here.</Empty>
      ) : (
        <Empty title="Nothing waits for approval">
          A payment above its mandate's threshold, or one that may repeat another, appears here.
        </Empty>
      )}
    </div>
  );
  return (
    <Paged from={pages} empty={empty} isByAge={!isMine}>
      {(items) => items.map((payment) => <Card key={payment.id} payment={payment} />)}
    </Paged>
  );
}

/** A changed account ends a hold, so the one in force is a held payment's. An older payment may have gone elsewhere. */
function useAccount(
  { payee, payeeVersion, status }: Payment,
  mandate: Mandate | undefined,
): string | undefined {
  const call = payee && payeeVersion !== undefined ? API.payees.get({ id: payee }) : undefined;
  const inForce = useResource(call).data?.inForce;
  if (!call) return mandate?.payees.find(({ id }) => id === payee)?.account;
  return status === 'held' || inForce?.version === payeeVersion ? inForce?.account : undefined;
}

function Card({ payment }: { payment: Payment }): ReactNode {
  const { id, status, agent, task, invoice, holdExpiresAt, review, approvals, feeAllowance } = payment;
  const text = useResource(API.payments.text({ id }), 'never');
  const mandate = useResource(API.mandates.get({ id: payment.mandateId })).data;
  // A hold outlives an amendment of a named mandate, and then counts against the version in force.
  const successor = useResource(
    mandate?.supersededBy && mandate.name && status === 'held'
      ? API.mandates.get({ id: mandate.name })
      : undefined,
  ).data;
  const account = useAccount(payment, mandate);
  const isRefund = payment.rail === 'refund';
  const needed = status === 'held' && stillNeeded(approvals);
  const mayApprove = useMay('approve');
  return (
    <article className="panel">
      <div className="headline">
        <h2 className="amount">
          <Quoted text={titleOf(payment).replace(/^a/, 'A')} />
        </h2>
        <Badge {...STATUS_LABELS[status]} />
      </div>
      <Causes of={whyHeld(payment)} />
      <UnusualFacts of={payment.unusual} />
      <Similar of={payment.similar} />
      <div className="columns roomy">
        <div className="stack">
          <Facts
            of={{
              Account: !isRefund && account && <Quoted text={account} />,
              Agent: <Quoted text={task ? `${agent}, for ${task}` : agent} />,
              For: <Quoted text={`${payment.intent}, ${payment.audience}`} />,
              Invoice: invoice && <Quoted text={invoice} />,
              'Left of it': describeRemainder(payment),
              'Memo to the payee': payment.memo,
              "For PayPal's fee": status === 'held' && feeAllowance && money(feeAllowance, payment.currency),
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
          {status === 'held' && approvals && approvals.tiers.length > 1 && <Tiers of={payment} />}
          {isRefund && <RefundFacts of={payment} />}
          {mandate && <BudgetBar of={successor ?? mandate} />}
        </div>
        <Loaded from={text}>
          {(data) => (
            <>
              <div className="stack close">
                <h3>The agent's reasoning</h3>
                <Reasoning text={data} />
              </div>
              {(!data.documents || data.evidence.length > 0) && (
                <div className="stack close">
                  <h3>What it says it read</h3>
                  <Evidence text={data} sought={payment} />
                </div>
              )}
            </>
          )}
        </Loaded>
      </div>
      <Documents
        of={text.data?.documents}
        proposed={{ ...payment, account, payAt: payment.payAt && when(payment.payAt) }}
      />
      <footer>
        <Link to={linkTo('trace', id)}>See the whole trace</Link>
        {status === 'held' && mayApprove && <Verdicts payment={payment} />}
      </footer>
    </article>
  );
}
