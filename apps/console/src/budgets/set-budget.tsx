import { useState, type ReactNode } from 'react';
import { API } from '#api';
import type { SharedBudget } from '#contracts';
import { describeLimit } from '#words';
import { invalid } from '../api/errors.js';
import { getIfThere, post } from '../api/http.js';
import { useIsMe } from '../shell/caller.js';
import { limitDraftOf, limitOf, LimitRows, type LimitDraft } from '../terms/limits.js';
import { LOCAL_ZONE } from '../text/format.js';
import { Question } from '../ui/dialog.js';
import { binderOf, CurrencyField, TextField, ZoneField } from '../ui/fields.js';
import type { Receipt } from '../ui/receipt.js';

type Draft = Record<'name' | 'currency' | 'timeZone', string> & { limits: readonly LimitDraft[] };

const limitsOf = ({ limits, currency }: Pick<SharedBudget, 'limits' | 'currency'>): string =>
  limits.map((limit) => describeLimit(limit, currency)).join('; ');

export function SetBudget({ budget }: { budget?: SharedBudget }): ReactNode {
  const [draft, setDraft] = useState<Draft>({
    name: budget?.name ?? '',
    currency: budget?.currency ?? 'EUR',
    timeZone: budget ? (budget.timeZone ?? 'UTC') : LOCAL_ZONE,
    limits: (budget?.limits ?? [{ period: 'month' }]).map(limitDraftOf),
  });
  const [seenVersion, setSeenVersion] = useState(budget?.version);
  const [bind, isMe] = [binderOf(draft, setDraft), useIsMe()];
  const save = async (): Promise<Receipt> => {
    const wanted = { ...draft, name: draft.name.trim(), limits: draft.limits.map(limitOf) };
    // The API replaces whatever has this name, so what the person has not seen is looked for first.
    const now = await getIfThere(API.budgets.get({ name: wanted.name }));
    if (now && now.version !== seenVersion && !(isMe(now.setBy) && limitsOf(now) === limitsOf(wanted))) {
      if (!budget)
        throw invalid('name', 'A budget has this name already. Change that one, or choose another name.');
      setSeenVersion(now.version);
      throw new Error(
        `${now.setBy.name} has changed it meanwhile, to ${limitsOf(now)}. Save again to replace that.`,
      );
    }
    const saved = await post(API.budgets.set({ body: wanted }));
    return { title: `The budget ${saved.name} is set`, detail: limitsOf(saved) };
  };
  return (
    <Question
      verb="Save"
      question={budget ? `Change the budget ${budget.name}` : 'Add a budget'}
      act={save}
      isWide
    >
      <p>
        {budget
          ? 'The new limits apply at once, and what was used stays used.'
          : 'It binds the mandates that name it under "Shared budgets".'}
      </p>
      <div className="fields">
        <TextField label="Name" required readOnly={budget !== undefined} {...bind('name')} />
        <CurrencyField disabled={budget !== undefined} {...bind('currency')} />
        <ZoneField label="Time zone" hint="Where its periods begin" {...bind('timeZone')} />
      </div>
      <LimitRows {...bind('limits')} />
    </Question>
  );
}
