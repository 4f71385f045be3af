import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { SimilarPayment, Unusual } from '#contracts';
import { money, RESEMBLANCE_NAMES, STATUS_LABELS, type HoldCause } from '#words';
import { linkTo } from '../shell/address.js';
import { when } from '../text/format.js';
import { Facts } from '../ui/layout.js';
import { Badge, Banner, Quoted } from '../ui/marks.js';

export function Causes({ of }: { of: readonly HoldCause[] }): ReactNode {
  return of.map(({ title, text }) => (
    <Banner key={text} tone="waiting" title={title}>
      {text}
    </Banner>
  ));
}

export function UnusualFacts({ of = [] }: { of: readonly Unusual[] | undefined }): ReactNode {
  if (of.length === 0) return null;
  return (
    <section className="stack close" aria-label="What is unusual">
      <h3>What is unusual</h3>
      {of.map(({ kind, message }) => (
        <p key={kind}>{message}</p>
      ))}
    </section>
  );
}

export function Similar({ of = [] }: { of: readonly SimilarPayment[] | undefined }): ReactNode {
  if (of.length === 0) return null;
  return (
    <section className="stack close" aria-label="Payments that it resembles">
      {of.map(({ kind, id, status, agent, amount, currency, invoice, decidedAt, review }) => (
        <div key={id} className="stack close similar">
          <h3>
            {RESEMBLANCE_NAMES[kind]} <Badge {...STATUS_LABELS[status]} />
          </h3>
          <Facts
            across
            of={{
              Payment: (
                <Link className="money" to={linkTo('trace', id)}>
                  {money(amount, currency)}
                </Link>
              ),
              'Its invoice': <Quoted text={invoice} />,
              'Proposed by': agent,
              On: when(decidedAt),
              ...(status === 'rejected' && { 'Rejected by': review?.by.name, 'Their note': review?.note }),
            }}
          />
        </div>
      ))}
    </section>
  );
}
