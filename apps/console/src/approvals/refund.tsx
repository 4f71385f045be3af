import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { Payment } from '#contracts';
import { money, sentenceCase, STATUS_LABELS } from '#words';
import { useResource } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { when } from '../text/format.js';
import { Facts } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Badge } from '../ui/marks.js';

/** Each reading calls PayPal, so it is not polled. */
export function RefundFacts({ of: { id, captureId = '' } }: { of: Payment }): ReactNode {
  const capture = useResource(API.payments.capture({ id: captureId }), 'never');
  return (
    <div className="stack close">
      <h3>The capture that it refunds</h3>
      <Loaded from={capture}>
        {({ amount, currency, capturedAt, payer, status, refunds }) => {
          const others = refunds.filter((refund) => refund.id !== id);
          return (
            <Facts
              of={{
                'Goes to':
                  [payer?.name, payer?.email ?? payer?.id].filter(Boolean).join(', ') ||
                  'Whoever paid it. PayPal does not say who.',
                'They paid':
                  amount && currency
                    ? `${money(amount, currency)}${capturedAt ? ` on ${when(capturedAt)}` : ''}`
                    : 'Not known',
                'At PayPal': status && sentenceCase(status.toLowerCase()),
                'Other refunds':
                  others.length === 0
                    ? 'None through Outlay'
                    : others.map((refund) => (
                        <p key={refund.id}>
                          <Link className="money" to={linkTo('trace', refund.id)}>
                            {money(refund.amount, refund.currency)}
                          </Link>{' '}
                          <Badge {...STATUS_LABELS[refund.status]} />
                        </p>
                      )),
              }}
            />
          );
        }}
      </Loaded>
    </div>
  );
}
