import type { ReactNode } from 'react';
import type { PaymentStatus, Trace, TraceDecision } from '#contracts';
import { BudgetBar } from '../mandates/budget-bar.js';
import { linkTo } from '../shell/address.js';

import { exactly, money, revealed } from '../text/format.js';
import { RAIL_NAMES, RULE_NAMES, STATUS_LABELS, VERDICT_LABELS } from '../text/words.js';
import { Facts } from '../ui/layout.js';
import { Badge, Banner, Quoted } from '../ui/marks.js';
import { Evidence, Reasoning } from './agent-text.js';
import { Chapter } from './chapter.js';
import { AtPayPal } from './paypal.js';
import { Proof, proofLabelOf } from './proof.js';
import { Review } from './review.js';
import { RuleLadder } from './rule-ladder.js';

interface Decided {
  readonly trace: Trace;
  readonly decision: TraceDecision;
}

const ENDINGS: Readonly<Record<PaymentStatus, string>> = {
  denied: 'PayPal was never called.',
  held: 'It waits for a person to approve it.',
  approved: 'It is on its way to PayPal.',
  awaiting_payer: 'The order waits for its payer at PayPal.',
  pending: 'PayPal has it and has not finished.',
  unknown: 'PayPal may have sent it, so the amount stays reserved.',
  paid: 'The money moved.',
  rejected: 'It was rejected, and PayPal was never called.',
  failed: 'It failed, and no money moved.',
  expired: 'It expired, and no money moved.',
  returned: 'The money came back unclaimed.',
};

function gistOf({ trace: { status, review }, decision: { rule } }: Decided): string {
  const start = rule
    ? `The ${RULE_NAMES[rule].toLowerCase()} rule stopped it.`
    : `It passed every rule${review?.approved ? `, and ${review.by.name} approved it` : ''}.`;
  return `${start} ${status ? ENDINGS[status] : 'This was a dry run: nothing was reserved or paid.'}`;
}

function payeeNameOf({ trace, decision: { instruction, proposal } }: Decided): string | undefined {
  return (
    instruction?.payeeName ??
    trace.terms?.payees.find(({ id }) => id === proposal.payee)?.name ??
    proposal.payee
  );
}

export function Story({ trace }: { trace: Trace }): ReactNode {
  const { decision, related } = trace;
  return (
    <article className="panel story">
      {decision ? (
        <Head trace={trace} decision={decision} />
      ) : (
        <Banner tone="doubt" title="The ledger holds no decision for this reference">
          The records below mention it. Money that left without a decision is a finding in{' '}
          <a href="#/reconciliation">reconciliation</a>.
        </Banner>
      )}
      {related.length > 0 && (
        <Facts
          of={{
            'Records with this reference also name': related.map((id) => (
              <p key={id}>
                <a href={linkTo('trace', id)}>
                  <Quoted text={id} />
                </a>
              </p>
            )),
          }}
        />
      )}
      <div>
        {decision && <Proposed trace={trace} decision={decision} />}
        {decision && <Rules trace={trace} decision={decision} />}
        {decision?.verdict === 'HOLD' && trace.status && <Review trace={trace} />}
        <AtPayPal trace={trace} />
        <Proof trace={trace} />
      </div>
      <small className="print-only">
        Read from Outlay at {location.host} on {exactly(new Date().toISOString())}.
      </small>
    </article>
  );
}

function Head(decided: Decided): ReactNode {
  const {
    trace,
    decision: { proposal, instruction, verdict, agent, task, decidedAt },
  } = decided;
  return (
    <header className="story-head">
      <div>
        <div className="headline">
          <p className="amount">
            <Quoted text={money(instruction?.amount ?? proposal.amount, proposal.currency)} />{' '}
            <span className="muted">to</span> <Quoted text={payeeNameOf(decided) ?? 'no named payee'} />
          </p>
          <Badge {...(trace.status ? STATUS_LABELS[trace.status] : VERDICT_LABELS[verdict])} />
        </div>
        <p>{revealed(gistOf(decided))}</p>
      </div>
      <Facts
        across
        of={{
          Agent: <Quoted text={agent} />,
          Task: task && <Quoted text={task} />,
          Decided: exactly(decidedAt),
          "Outlay's id": trace.paymentId !== trace.reference && <code>{trace.paymentId}</code>,
          Ledger: <Badge {...proofLabelOf(trace)} />,
        }}
      />
    </header>
  );
}

function Proposed(decided: Decided): ReactNode {
  const {
    trace,
    decision: { proposal, instruction, evidenceHash, reasoningHash },
  } = decided;
  return (
    <>
      <Chapter title="What the agent read" aside="As the agent reported it">
        {trace.textVerified === false && (
          <Banner tone="bad" title="This is not the text that was decided on">
            The evidence or the reasoning does not match its hash in the ledger.
          </Banner>
        )}
        <Evidence
          text={trace}
          wasGiven={evidenceHash !== null}
          sought={{ amount: proposal.amount, payeeName: payeeNameOf(decided) }}
        />
      </Chapter>
      <Chapter title="What it proposed, and why">
        <Reasoning text={trace} wasGiven={reasoningHash !== null} />
        <Facts
          of={{
            Payment: (
              <Quoted
                text={`${money(proposal.amount, proposal.currency)} to ${proposal.payee ?? 'no named payee'}`}
              />
            ),
            Invoice: proposal.invoice && <Quoted text={proposal.invoice} />,
            'Memo to the payee': proposal.memo,
            Metadata: proposal.metadata && (
              <Quoted
                text={Object.entries(proposal.metadata)
                  .map(([key, value]) => `${key}: ${value}`)
                  .join('; ')}
              />
            ),
            'Capture to refund': proposal.captureId && <Quoted text={proposal.captureId} />,
            Account: instruction?.account && (
              <>
                <Quoted text={instruction.account} />{' '}
                <span className="muted">from the mandate, not from the agent</span>
              </>
            ),
            'Paid as': instruction && RAIL_NAMES[instruction.rail],
          }}
        />
      </Chapter>
    </>
  );
}

function Rules({ trace: { terms, budget, mandates }, decision }: Decided): ReactNode {
  const aside = terms && <a href={linkTo('mandates', decision.proposal.mandateId)}>The mandate today</a>;
  return (
    <Chapter title="The rules, in order" aside={aside}>
      <RuleLadder
        of={{
          ...decision,
          terms,
          budget,
          limitUsage: mandates.at(-1)?.limitUsage,
          hasEvidence: decision.evidenceHash !== null,
        }}
      />
      {mandates.map((level) => (
        <div key={level.mandateId} className="standing">
          <h3>
            {level.task === null ? (
              'The mandate’s budget'
            ) : (
              <>
                The budget of the task <Quoted text={level.task} />
              </>
            )}{' '}
            just before
          </h3>
          <BudgetBar budget={level.budget} currency={level.terms?.currency ?? ''} />
          <small>
            <code>{level.mandateId}</code>
          </small>
        </div>
      ))}
    </Chapter>
  );
}
