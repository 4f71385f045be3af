import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { LiftBody, Mandate } from '#contracts';
import { describeLifted } from '#words';
import { post } from '../api/http.js';
import { linkTo } from '../shell/address.js';
import { LiftQuestion } from '../stops/lift.js';
import { receiptOfStop } from '../stops/stop-receipt.js';
import { describeStopped } from '../terms/amendment-review.js';
import { Confirm, DialogButton } from '../ui/buttons.js';
import type { Receipt } from '../ui/receipt.js';
import { titleOf } from './mandates.js';

/** Selects the payments under a mandate and its tasks. */
export const filtersUnder = ({ id, rootId, task }: Mandate): Record<string, string> =>
  task === null ? { rootId } : { task: id };

export function Controls({ mandate }: { mandate: Mandate }): ReactNode {
  const { id, status, task, stoppedAbove } = mandate;
  if (status === 'revoked' || status === 'superseded') return null;
  const name = titleOf(mandate);
  const stop =
    (verb: 'pause' | 'revoke', done: string) =>
    async (reason?: string): Promise<Receipt> => {
      const now = await post(API.mandates[verb]({ id, body: { reason } }));
      const ended = now.stopped && describeStopped(now.stopped);
      return receiptOfStop(`You ${done} ${name}`, now, ended && `That ended ${ended}.`);
    };
  const resume = async (body: LiftBody): Promise<Receipt> => {
    const { status: now, lifted } = await post(API.mandates.resume({ id, body }));
    const title = `You resumed ${name}`;
    const detail = lifted.count + lifted.unknownCount > 0 ? describeLifted(lifted) : '';
    return now === 'active'
      ? { title, detail }
      : {
          tone: 'waiting',
          title,
          detail: `It still allows nothing, because its parent is ${now}. ${detail}`,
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
        <DialogButton verb="Resume">
          <LiftQuestion
            verb="Resume"
            question={`Resume ${name}?`}
            source={API.mandates.get({ id })}
            filters={filtersUnder(mandate)}
            lift={resume}
          >
            {stoppedAbove && <p>Its parent is paused too, so it allows nothing until that is resumed.</p>}
          </LiftQuestion>
        </DialogButton>
      ) : (
        <Confirm verb="Pause" question={`Pause ${name}?`} note="optional" act={stop('pause', 'paused')}>
          <p>
            Proposals under it and its tasks are refused until you resume it, and approved payments that are
            unsent wait.
          </p>
        </Confirm>
      )}
      <Confirm
        verb="Revoke"
        question={`Revoke ${name} for good?`}
        look="danger"
        note="optional"
        act={stop('revoke', 'revoked')}
      >
        <p>
          This cannot be undone, and it ends its tasks, its held payments and its approved payments that are
          unsent.
        </p>
      </Confirm>
    </>
  );
}
