import { useState, type ReactNode } from 'react';
import { API } from '#api';
import type { PaymentStatus, Resolution, Trace } from '#contracts';
import { findingsIn, money, payeeNameOf } from '#words';
import { hasStatus, invalid, orReadBack } from '../api/errors.js';
import { get, post } from '../api/http.js';
import { useMay } from '../shell/caller.js';
import { exactly } from '../text/format.js';
import { Confirm, DialogButton } from '../ui/buttons.js';
import { Question } from '../ui/dialog.js';
import { binderOf, ChoiceField, TextField } from '../ui/fields.js';
import { Banner } from '../ui/marks.js';
import type { Receipt } from '../ui/receipt.js';

type Outcome = Resolution['outcome'];

export const AT_PAYPAL: readonly (PaymentStatus | null)[] = [
  'approved',
  'awaiting_payer',
  'pending',
  'unknown',
];

const OUTCOMES: Readonly<Record<Outcome, string>> = {
  paid: 'Paid: book it as spent',
  failed: 'Failed: free the budget',
  returned: 'Returned: free the budget',
};

/** Once it is settled, a person can still book it as paid, or correct the id that a person gave. */
function outcomesFor(trace: Trace): Outcome[] {
  const { status, outcomes } = trace;
  if (AT_PAYPAL.includes(status)) return ['paid', 'failed', 'returned'];
  const isContradicted =
    outcomes.length > 0 && findingsIn(trace).some(({ kind }) => kind === 'paid_though_refused');
  return isContradicted || outcomes.at(-1)?.resolution ? ['paid'] : [];
}

function subjectOf(trace: Trace): string {
  const { amount = '', currency = '' } = trace.decision?.proposal ?? {};
  return `${money(amount, currency)} to ${payeeNameOf(trace)}`;
}

/** What the caller can do about a payment that was approved. */
export function Settling({ trace }: { trace: Trace }): ReactNode {
  const id = trace.paymentId ?? '';
  const [mayCancel, mayTakeBack, mayResolve] = [useMay('cancel'), useMay('takeBack'), useMay('administer')];
  const cancel = async (note?: string): Promise<Receipt> => {
    const { status } = await post(API.payments.cancel({ id, body: { note } }));
    return {
      title: `You cancelled ${subjectOf(trace)}`,
      detail: `It was never sent. Its budget is ${status === 'failed' ? 'free' : 'freed shortly'}.`,
    };
  };
  const takeBack = async (note?: string): Promise<Receipt> => {
    const readBack = () => get(API.payments.get({ id })).then((now) => now.status === 'returned' && now);
    const { status } = await orReadBack(post(API.payments.cancel({ id, body: { note } })), readBack);
    return {
      title: `You took back ${subjectOf(trace)}`,
      detail: status === 'returned' ? 'Its budget is free.' : 'Its budget is freed shortly.',
    };
  };
  return (
    <>
      {mayCancel && (trace.status === 'approved' || trace.status === 'awaiting_payer') && (
        <Confirm
          verb="Cancel the payment"
          question={`Cancel ${subjectOf(trace)}?`}
          look="danger"
          note="optional"
          act={cancel}
        >
          <p>
            It is cancelled only if it is certainly unsent. It is then never sent, and its budget is freed.
          </p>
        </Confirm>
      )}
      {mayTakeBack && trace.status === 'pending' && trace.decision?.instruction?.rail === 'payout' && (
        <Confirm
          verb="Take it back"
          question={`Take back ${subjectOf(trace)}?`}
          look="danger"
          note="optional"
          act={takeBack}
        >
          <p>
            PayPal cancels a payout only while it is unclaimed. The budget is freed once PayPal confirms that.
          </p>
        </Confirm>
      )}
      {mayResolve && outcomesFor(trace).length > 0 && (
        <DialogButton verb="Resolve">
          <Resolve trace={trace} id={id} />
        </DialogButton>
      )}
    </>
  );
}

/** A refusal during a call in flight gives the seconds to wait, which go stale on a screen. */
function withTimeToRetry(error: unknown): never {
  const seconds = hasStatus(error, 409) ? /again in (\d+) seconds/.exec(error.message)?.[1] : undefined;
  if (seconds === undefined) throw error;
  const at = exactly(new Date(Date.now() + Number(seconds) * 1_000).toISOString());
  throw new Error(
    `Outlay is still waiting for PayPal's answer about it, so nothing was recorded. Try again in ${seconds} seconds, from ${at}.`,
  );
}

function Resolve({ trace, id }: { trace: Trace; id: string }): ReactNode {
  const [draft, setDraft] = useState({ outcome: '' as Outcome | '', reference: '' });
  const bind = binderOf(draft, setDraft);
  const { outcome } = draft;
  const reference = draft.reference.trim() || undefined;
  const resolve = async (reason = ''): Promise<Receipt> => {
    if (!outcome) throw invalid('outcome', 'Choose what PayPal shows.');
    const readBack = () =>
      get(API.payments.get({ id })).then(
        (now) => now.status === outcome && (!reference || now.references.includes(reference)) && now,
      );
    const { status } = await orReadBack(
      post(API.resolutions.resolve({ id, body: { outcome, reason, reference } })),
      readBack,
    ).catch(withTimeToRetry);
    return {
      title: `${subjectOf(trace)} is recorded as ${outcome}`,
      detail: status !== outcome && 'It has not reached the budget yet.',
    };
  };
  const choices = Object.fromEntries(outcomesFor(trace).map((each) => [each, OUTCOMES[each]]));
  return (
    <Question verb="Resolve" question={`Settle ${subjectOf(trace)} by hand?`} note="required" act={resolve}>
      <p>
        Search PayPal for <code>{trace.paymentId}</code> first. Outlay will never send it afterwards.
      </p>
      <ChoiceField label="What PayPal shows" required choices={choices} {...bind('outcome')} />
      {outcome === 'paid' && (
        <Banner tone="waiting" title="Paid cannot be undone">
          The amount counts as spent for good.
        </Banner>
      )}
      <TextField label="PayPal's id (optional)" {...bind('reference')} />
    </Question>
  );
}
