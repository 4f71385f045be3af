import { useState, type ReactNode } from 'react';
import type { Mandate, Terms } from '#contracts';
import { PAYPAL_CURRENCIES } from '#money';
import { post } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { useResource } from '../api/use-resource.js';
import { goTo, linkTo } from '../shell/address.js';
import { sentenceCase } from '../text/format.js';
import { AmountField, binderOf, CheckField, ChoiceField, Form, TextField } from '../ui/fields.js';
import { Panel, Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Failure } from '../ui/marks.js';
import { draftOf, NEW_LIMIT, NEW_PAYEE, termsOf } from './draft.js';
import { LimitFields, PayeeFields, Rows } from './rows.js';
import { TEMPLATES } from './templates.js';

const CURRENCIES = Object.fromEntries(PAYPAL_CURRENCIES.map((code) => [code, code]));
const TEMPLATE_NAMES = Object.fromEntries(Object.keys(TEMPLATES).map((name) => [name, sentenceCase(name)]));

export function IssueMandate({ amendedId }: { amendedId: string }): ReactNode {
  const amended = useResource<Mandate>(
    amendedId ? `/v1/mandates/${encodeURIComponent(amendedId)}` : undefined,
  );
  const [name, setName] = useState('suppliers');
  const template = TEMPLATES[name];
  const picker = (
    <ChoiceField label="Start from a template" choices={TEMPLATE_NAMES} value={name} onChange={setName} />
  );
  return (
    <div className="stack document">
      {amendedId ? (
        <Screen
          title="Amend a mandate"
          about="The new terms replace the old at once, and what was spent carries over."
        >
          <Loaded from={amended}>{(mandate) => <TermsForm base={mandate} supersedes={mandate.id} />}</Loaded>
        </Screen>
      ) : (
        <Screen title="Issue a mandate" about="Whatever these terms do not list is refused." actions={picker}>
          {template && <TermsForm key={name} base={template} />}
        </Screen>
      )}
    </div>
  );
}

function TermsForm({ base, supersedes }: { base: Terms; supersedes?: string }): ReactNode {
  const [draft, setDraft] = useState(() => draftOf(base));
  const bind = binderOf(draft, setDraft);
  const action = useAction();
  const issue = async (): Promise<void> => {
    const mandate = await post<Mandate>('/v1/mandates', { ...termsOf(draft, base), supersedes });
    if (mandate.status !== 'active')
      throw new Error(
        `These very terms were issued before, and that mandate is ${mandate.status}. Change a term to issue a new one.`,
      );
    goTo(linkTo('mandates', mandate.id));
  };
  return (
    <Form onSubmit={() => action.run(issue)}>
      <Panel title="Who, what for and when">
        <div className="fields">
          <TextField label="Agent" hint="The name of its key" required {...bind('agent')} />
          <TextField label="Audiences" hint="Separated by commas" required {...bind('audiences')} />
          <TextField label="Intents" hint="Separated by commas" required {...bind('intents')} />
          <TextField label="First day" hint="In UTC" type="date" required {...bind('validFrom')} />
          <TextField
            label="Last day"
            hint="In UTC"
            type="date"
            required
            min={draft.validFrom}
            {...bind('validUntil')}
          />
        </div>
      </Panel>
      <Panel title="How much" about="Write 6.40 or 6,40.">
        <div className="fields">
          <ChoiceField label="Currency" choices={CURRENCIES} {...bind('currency')} />
          <AmountField label="Most per payment" required {...bind('maxPerPayment')} />
          <AmountField label="Most in all" required {...bind('maxTotal')} />
          <AmountField
            label="A person approves above"
            hint="Leave it empty for never"
            {...bind('approvalAbove')}
          />
        </div>
        <CheckField
          label="The amount and the payee must occur in what the agent read"
          {...bind('requireEvidence')}
        />
      </Panel>
      <Panel title="Payees" about="The agent names a payee by its id, and can never choose an account.">
        <Rows noun="payee" blank={NEW_PAYEE} fields={PayeeFields} {...bind('payees')} />
      </Panel>
      <Panel title="Limits over time">
        <Rows noun="limit" blank={NEW_LIMIT} fields={LimitFields} {...bind('limits')} />
        {draft.limits.length > 0 && (
          <TextField
            label="Time zone"
            hint="Where days, weeks and months begin, such as Europe/Berlin"
            required
            {...bind('timeZone')}
          />
        )}
      </Panel>
      <Failure of={action} />
      <div className="actions end">
        <a className="button" href={linkTo('mandates', supersedes)}>
          Cancel
        </a>
        <button className="primary" aria-disabled={action.isBusy}>
          {supersedes ? 'Replace the terms' : 'Issue the mandate'}
        </button>
      </div>
    </Form>
  );
}
