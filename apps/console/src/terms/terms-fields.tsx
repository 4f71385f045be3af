import type { ReactNode } from 'react';
import type { Terms } from '#contracts';
import { describeAp2Term } from '#spending/terms';
import {
  AmountField,
  binderOf,
  CheckField,
  CurrencyField,
  TextField,
  ZoneField,
  type Binder,
} from '../ui/fields.js';
import { Facts, Panel } from '../ui/layout.js';
import { Rows } from '../ui/rows.js';
import { NEW_PAYEE, NEW_TIER, showsZone, type Draft } from './draft.js';
import { LimitRows } from './limits.js';
import { LengthField, payeeFields, tierFields } from './row-fields.js';

const COMMAS = 'Separated by commas';

export function TermsFields({
  draft,
  onChange,
  amended,
}: {
  draft: Draft;
  onChange: (draft: Draft) => void;
  amended?: Terms;
}): ReactNode {
  const bind = binderOf(draft, onChange);
  return (
    <>
      <Scope bind={bind} amended={amended} />
      <Panel title="How much" about="Write 6.40 or 6,40.">
        <div className="fields">
          <CurrencyField disabled={amended !== undefined} {...bind('currency')} />
          <AmountField label="Most per payment" required {...bind('maxPerPayment')} />
          <AmountField label="Most in all" hint="PayPal's fees count too" required {...bind('maxTotal')} />
          <TextField label="Shared budgets" hint="Their names, separated by commas" {...bind('budgets')} />
          <LengthField
            label="Refuse repeats for"
            hint="The same amount to one account, unless both have invoices or the agent confirms it"
            none="The usual hour"
            zero="Never refuse it"
            {...bind('repeatWindow')}
          />
        </div>
        <CheckField
          label="The amount and the payee must occur in what the agent read"
          {...bind('requireEvidence')}
          value={bind('requireEvidence').value !== false}
        />
        {bind('requireEvidence').value && (
          <CheckField
            label="That must be a document, such as the invoice's file"
            value={bind('requireEvidence').value === 'document'}
            onChange={(isOn) => bind('requireEvidence').onChange(isOn ? 'document' : true)}
          />
        )}
        <CheckField label="The agent may write a memo that the payee reads" {...bind('allowMemos')} />
      </Panel>
      <Panel title="Approval" about="A payment must meet every tier that its amount passes.">
        <div className="fields">
          <AmountField
            label="A person approves above"
            hint="With what the account got in 24 hours without a person. Leave it empty for never"
            {...bind('approvalAbove')}
          />
          <LengthField label="A hold waits" none="The deployment's usual time" {...bind('holdFor')} />
        </div>
        <Rows noun="tier" blank={NEW_TIER} fields={tierFields} {...bind('approvals')} />
      </Panel>
      <Panel title="Payees" about="The agent names a payee by its id, and can never choose an account.">
        <TextField
          label="Groups of the directory"
          hint={`${COMMAS}. Their approved payees may be paid, beside those listed here.`}
          {...bind('payeeGroups')}
        />
        <Rows noun="payee" blank={NEW_PAYEE} fields={payeeFields} {...bind('payees')} />
      </Panel>
      <Panel title="Limits over time">
        <LimitRows {...bind('limits')} />
        {showsZone(draft, amended) && (
          <ZoneField label="Time zone" hint="Where days, weeks and months begin" {...bind('timeZone')} />
        )}
      </Panel>
      {amended?.requireAp2 && (
        <Panel title="Kept as they are" about="This form cannot change these terms. The outlay command can.">
          <Facts of={{ 'AP2 mandate': describeAp2Term(amended) }} />
        </Panel>
      )}
    </>
  );
}

function Scope({ bind, amended }: { bind: Binder<Draft>; amended?: Terms }): ReactNode {
  return (
    <Panel title="Who, what for and when">
      <div className="fields three">
        <TextField
          label="Mandate name"
          hint="It stays through amendments"
          required={!amended}
          readOnly={amended?.name !== undefined}
          {...bind('name')}
        />
        <TextField
          label="Agent"
          hint="The name of its key"
          required
          readOnly={amended !== undefined}
          {...bind('agent')}
        />
        <TextField label="Audiences" hint={COMMAS} required={!amended} {...bind('audiences')} />
        <TextField label="Intents" hint={COMMAS} required={!amended} {...bind('intents')} />
        <TextField label="First day" hint="In UTC" type="date" required {...bind('validFrom')} />
        <TextField label="Last day" hint="In UTC" type="date" required {...bind('validUntil')} />
      </div>
    </Panel>
  );
}
