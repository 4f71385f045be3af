import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Trace, TraceDecision } from '#contracts';
import { toCents } from '#money';
import {
  FINDING_NAMES,
  findingsIn,
  gistOf,
  money,
  payeeNameOf,
  proofLabelOf,
  RAIL_NAMES,
  standingOf,
  VERDICT_LABELS,
  withMoney,
  describeInstalment,
  documentsIn,
  proposedIn,
} from '#words';
import { Similar } from '../approvals/causes.js';
import { BudgetBar } from '../mandates/budget-bar.js';
import { linkTo } from '../shell/address.js';

import { exactly } from '../text/format.js';
import { Facts } from '../ui/layout.js';
import { Badge, Banner, Quoted } from '../ui/marks.js';
import { Documents } from './documents.js';
import { Evidence, Reasoning } from './agent-text.js';
import { Ap2Facts } from './ap2.js';
import { Chapter } from './chapter.js';
import { AtPayPal } from './paypal.js';
import { Proof } from './proof.js';
import { Review } from './review.js';
import { RuleLadder } from './rule-ladder.js';
import { RunSteps } from './run.js';

interface Decided {
  readonly trace: Trace;
  readonly decision: TraceDecision;
}

export function Story({ trace }: { trace: Trace }): ReactNode {
  const { decision, related, run } = trace;
  return (
    <article className="panel story">
      {decision ? (
        <Head trace={trace} decision={decision} />
      ) : run ? (
        <Banner tone="quiet" title="This is a run. Each of its items has a trace of its own" />
      ) : (
        <Banner tone="doubt" title="The ledger holds no decision for this reference">
          The records below mention it. Money that left without a decision is a finding in{' '}
          <Link to="/reconciliation">reconciliation</Link>.
        </Banner>
      )}
      {findingsIn(trace).map(({ findingId, kind, message }) => (
        <Banner key={findingId} tone="bad" title={FINDING_NAMES[kind]}>
          {withMoney(message)}
        </Banner>
      ))}
      {related.length > 0 && (
        <Facts
          of={{
            'Records with this reference also name': related.map((id) => (
              <p key={id}>
                <Link to={linkTo('trace', id)}>
                  <Quoted text={id} />
                </Link>
              </p>
            )),
          }}
        />
      )}
      <div>
        {decision && <Proposed trace={trace} decision={decision} />}
        {decision && <Rules trace={trace} decision={decision} />}
        {!!trace.similar?.length && (
          <Chapter title="Payments that it resembles" aside="As they stand now">
            <Similar of={trace.similar} />
          </Chapter>
        )}
        {run && <RunSteps run={run} />}
        {(decision?.verdict === 'HOLD' || trace.review) && trace.status && <Review trace={trace} />}
        {(decision || !run) && <AtPayPal trace={trace} />}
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
    decision: { proposal, instruction, verdict, agent, task, decidedAt, payAt },
  } = decided;
  return (
    <header className="story-head">
      <div>
        <div className="headline">
          <p className="amount">
            <Quoted text={money(instruction?.amount ?? proposal.amount, proposal.currency)} />{' '}
            <span className="muted">to</span> <Quoted text={payeeNameOf(trace) ?? 'no named payee'} />
          </p>
          <Badge {...(trace.status ? standingOf(trace, trace.status).label : VERDICT_LABELS[verdict])} />
        </div>
        <p>
          <Quoted text={gistOf(trace, decided.decision)} />
        </p>
      </div>
      <Facts
        across
        of={{
          Agent: <Quoted text={agent} />,
          Task: task && <Quoted text={task} />,
          Decided: exactly(decidedAt),
          'To be paid': payAt && exactly(payAt),
          Released: trace.releasedAt && exactly(trace.releasedAt),
          "Outlay's id": trace.paymentId !== trace.reference && <code>{trace.paymentId}</code>,
          Ledger: <Badge {...proofLabelOf(trace)} />,
        }}
      />
    </header>
  );
}

function Proposed({
  trace,
  decision: { proposal, instruction, documents, evidenceHash, reasoningHash, ap2, feeAllowance },
}: Decided): ReactNode {
  return (
    <>
      {documents && (
        <Chapter title="Its documents">
          <Documents of={documentsIn(trace)} proposed={proposedIn(trace)} />
        </Chapter>
      )}
      <Chapter title="What the agent read" aside="As the agent reported it">
        {trace.textVerified === false && (
          <Banner tone="bad" title="This is not the text that was decided on">
            {ap2 ? 'The evidence, the reasoning or the AP2 chain' : 'The evidence or the reasoning'} does not
            match its hash in the ledger.
          </Banner>
        )}
        <Evidence
          text={trace}
          wasGiven={evidenceHash !== null}
          noun={documents ? 'quoted text' : undefined}
          sought={{ amount: proposal.amount, payeeName: payeeNameOf(trace) }}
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
            'Its total': describeInstalment(trace),
            'Meant as a repeat of': proposal.repeats && (
              <Link to={linkTo('trace', proposal.repeats)}>
                <Quoted text={proposal.repeats} />
              </Link>
            ),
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
                <span className="muted">
                  from the {trace.directoryPayee ? 'directory' : 'mandate'}, not from the agent
                </span>
              </>
            ),
            'Paid as': instruction && RAIL_NAMES[instruction.rail],
            'Reserved for the fee': feeAllowance && money(feeAllowance, proposal.currency),
          }}
        />
        {ap2 && <Ap2Facts of={ap2} trace={trace} />}
      </Chapter>
    </>
  );
}

function Rules({ trace, decision }: Decided): ReactNode {
  const { terms, mandates, textVerified, evidence } = trace;
  // A task can spend no more than any level above it has left.
  const [budget = null] = mandates
    .map((level) => level.budget)
    .sort((a, b) => Number(toCents(a.remaining) - toCents(b.remaining)));
  const aside = terms && <Link to={linkTo('mandates', decision.proposal.mandateId)}>The mandate today</Link>;
  return (
    <Chapter title="The rules, in order" aside={aside}>
      <RuleLadder
        of={{
          ...decision,
          terms,
          budget,
          limitUsage: mandates.at(-1)?.limitUsage,
          hasEvidence:
            decision.documents !== undefined ||
            (decision.evidenceHash !== null && !(textVerified && evidence.length === 0)),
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
          <BudgetBar of={{ budget: level.budget, currency: level.terms?.currency ?? '' }} />
          <small>
            <code>{level.mandateId}</code>
          </small>
        </div>
      ))}
    </Chapter>
  );
}
