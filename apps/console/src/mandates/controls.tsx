import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { InFlight, Mandate } from '#contracts';
import { counted, money } from '#words';
import { post } from '../api/http.js';
import { linkTo } from '../shell/address.js';
import { describeStopped } from '../terms/amendment-review.js';
import { Confirm } from '../ui/buttons.js';
import type { Receipt } from '../ui/receipt.js';
import { titleOf } from './mandates.js';

/** What a stop cannot recall. */
export function StillInFlight({ of: { inFlight, inFlightCount } }: { of: InFlight }): ReactNode {
  return (
    inFlightCount > 0 && (
      <p className="actions">
        {counted(inFlightCount, 'payment')} approved before may still complete:
        {inFlight.slice(0, 10).map(({ id, amount, currency }) => (
          <Link key={id} to={linkTo('trace', id)}>
            {money(amount, currency)}
          </Link>
        ))}
      </p>
    )
  );
}

export function Controls({ mandate }: { mandate: Mandate }): ReactNode {
  const { id, status, task, stoppedAbove } = mandate;
  if (status === 'revoked' || status === 'superseded') return null;
  const name = titleOf(mandate);
  const change =
    (verb: 'pause' | 'resume' | 'revoke', done: string) =>
    async (reason?: string): Promise<Receipt> => {
      const now = await post(API.mandates[verb]({ id, body: { reason } }));
      const title = `You ${done} ${name}`;
      if (verb === 'resume')
        return now.status === 'active'
          ? { title }
          : {
              tone: 'waiting',
              title,
              detail: `It still allows nothing, because its parent is ${now.status}.`,
            };
      const ended = now.stopped && describeStopped(now.stopped);
      return {
        tone: 'quiet',
        title,
        detail: (
          <>
            {ended && `That ended ${ended}.`}
            <StillInFlight of={now} />
          </>
        ),
      };
    };
  return (
    <>
      {task === null && (
        <Link className="button" to={linkTo('issue', id)}>
          Amend
        </Link>
      )}
      {(stoppedAbove?.ownStatus ?? status) === 'paused' ? (
        <Confirm verb="Resume" question={`Resume ${name}?`} note="optional" act={change('resume', 'resumed')}>
          {stoppedAbove && <p>Its parent is paused too, so it allows nothing until that is resumed.</p>}
        </Confirm>
      ) : (
        <Confirm verb="Pause" question={`Pause ${name}?`} note="optional" act={change('pause', 'paused')}>
          <p>Proposals under it and its tasks are refused until you resume it.</p>
        </Confirm>
      )}
      <Confirm
        verb="Revoke"
        question={`Revoke ${name} for good?`}
        look="danger"
        note="optional"
        act={change('revoke', 'revoked')}
      >
        <p>
          This cannot be undone, and it ends its tasks and held payments too. Payments that are approved
          already may still complete.
        </p>
      </Confirm>
    </>
  );
}
