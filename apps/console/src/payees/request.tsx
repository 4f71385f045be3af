import { useState, type ReactNode } from 'react';
import { API } from '#api';
import type { DirectoryPayee } from '#contracts';
import { invalid } from '../api/errors.js';
import { getIfThere, post } from '../api/http.js';
import { linkTo } from '../shell/address.js';
import { useIsMe } from '../shell/caller.js';
import { namesIn } from '../text/format.js';
import { Question, type QuestionProps } from '../ui/dialog.js';
import { binderOf, ChoiceField, LongField, TextField } from '../ui/fields.js';
import type { Receipt } from '../ui/receipt.js';

const RAILS = { payout: 'Payout, unattended', order: 'Order, confirmed at PayPal' };

type Draft = Record<'id' | 'name' | 'account' | 'groups' | 'reasoning', string> & {
  rail: keyof typeof RAILS;
};

async function send({ id, name, rail, account, groups, reasoning }: Draft): Promise<Receipt> {
  const body = {
    id: id.trim(),
    name: name.trim(),
    rail,
    account: account.trim(),
    groups: namesIn(groups),
    reasoning: reasoning.trim() || undefined,
  };
  const asked = await post(API.payees.ask({ body }));
  return asked.status === 'approved'
    ? { tone: 'quiet', title: 'Nothing was asked for: these details are in force already' }
    : { tone: 'waiting', title: `You asked for ${asked.name}`, detail: 'Another person must approve it.' };
}

/** For a new payee, or for a change to `payee`. */
export function PayeeRequest({ payee }: { payee?: DirectoryPayee }): ReactNode {
  const { name = '', rail = 'payout', account = '', groups = [] } = payee?.inForce ?? payee ?? {};
  const [draft, setDraft] = useState({
    id: payee?.id ?? '',
    name,
    rail,
    account,
    groups: groups.join(', '),
    reasoning: '',
  });
  const [bind, isMe] = [binderOf(draft, setDraft), useIsMe()];
  const ask: QuestionProps['act'] = async () => {
    const id = draft.id.trim();
    // Under a taken id, the API would read this as a change to that payee.
    const taken = !payee && id && (await getIfThere(API.payees.get({ id })));
    if (taken && (taken.inForce || !isMe(taken.askedBy)))
      throw invalid(
        'id',
        `The payee ${taken.name} has this id. Ask for a change on its page, or choose another.`,
      );
    return { ...(await send(draft)), page: payee ? undefined : linkTo('payees', id) };
  };
  return (
    <Question
      verb="Ask for it"
      question={payee ? `Ask for a change to ${name}` : 'Ask for a payee'}
      act={ask}
      isWide
    >
      <div className="fields three">
        <TextField
          label="Id"
          hint="What agents call it"
          required
          readOnly={payee !== undefined}
          {...bind('id')}
        />
        <TextField label="Name" required {...bind('name')} />
        <ChoiceField label="Paid as" choices={RAILS} {...bind('rail')} />
        <TextField
          label="PayPal account"
          hint="An e-mail address or PayPal id"
          required
          {...bind('account')}
        />
      </div>
      <TextField
        label="Groups"
        hint="Separated by commas. Mandates allow payees by these."
        required
        {...bind('groups')}
      />
      <LongField label="Why (optional)" {...bind('reasoning')} />
    </Question>
  );
}
