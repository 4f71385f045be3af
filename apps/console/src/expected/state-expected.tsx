import { useState, type ReactNode } from 'react';
import { API } from '#api';
import { post } from '../api/http.js';
import { useZone } from '../reconciliation/use-zone.js';
import { limitOf, LimitRows, type LimitDraft } from '../terms/limits.js';
import { amountFrom } from '../text/typed-amount.js';
import { Question } from '../ui/dialog.js';
import { AmountField, binderOf, ChoiceField, CurrencyField, TextField } from '../ui/fields.js';
import type { Receipt } from '../ui/receipt.js';

export const KIND_NAMES = {
  '': 'Payments to one party',
  refund: 'Any refund by staff',
  withdrawal: 'Any withdrawal',
};

const BLANK = {
  name: '',
  kind: '' as keyof typeof KIND_NAMES,
  counterparty: '',
  currency: 'EUR',
  maxPerPayment: '',
  validFrom: '',
  validUntil: '',
  limits: [] as readonly LimitDraft[],
};

export function StateExpected(): ReactNode {
  const [draft, setDraft] = useState(BLANK);
  const bind = binderOf(draft, setDraft);
  const timeZone = useZone();
  const state = async (reason = ''): Promise<Receipt> => {
    const { kind, counterparty, maxPerPayment, limits, ...rest } = draft;
    const body = {
      ...rest,
      ...(kind ? { kind } : { counterparty }),
      maxPerPayment: amountFrom(maxPerPayment),
      limits: limits.map(limitOf),
      timeZone: timeZone || undefined,
      reason,
    };
    const { name, status } = await post(API.expectedPayments.state({ body }));
    return status === 'awaiting_confirmation'
      ? {
          tone: 'waiting',
          title: `${name} is stated`,
          detail: 'It covers nothing until a second person confirms it.',
        }
      : { title: `${name} is stated` };
  };
  const inZone = timeZone && `In ${timeZone}`;
  return (
    <Question
      verb="State it"
      question="State an expected payment"
      note="required"
      act={state}
      isBlocked={timeZone === undefined}
      isWide
    >
      <p>A debit within these bounds raises no finding, and is accounted for under your name.</p>
      <div className="fields three">
        <TextField label="Name" required {...bind('name')} />
        <ChoiceField label="Covers" choices={KIND_NAMES} {...bind('kind')} />
        {draft.kind === '' && (
          <TextField
            label="Paid to"
            hint="Prefer the address: anyone can take a name"
            required
            {...bind('counterparty')}
          />
        )}
        <CurrencyField {...bind('currency')} />
        <AmountField label="Most per payment" required {...bind('maxPerPayment')} />
        <TextField label="First day" hint={inZone} type="date" required {...bind('validFrom')} />
        <TextField label="Last day" hint={inZone} type="date" required {...bind('validUntil')} />
      </div>
      {draft.limits.length === 0 && (
        <p className="muted">Without a limit, any number of such payments fit.</p>
      )}
      <LimitRows hasScope={false} {...bind('limits')} />
    </Question>
  );
}
