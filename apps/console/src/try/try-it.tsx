import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { Check, Mandate, Proposal } from '#contracts';
import { money, VERDICT_LABELS, withMoney } from '#words';
import { get, post } from '../api/http.js';
import { useAction, type Action } from '../api/use-action.js';
import { useResource } from '../api/use-resource.js';
import { titleOf } from '../mandates/mandates.js';
import { linkTo } from '../shell/address.js';
import { revealed } from '../text/format.js';
import { amountFrom } from '../text/typed-amount.js';
import { RuleLadder } from '../trace/rule-ladder.js';
import type { Judged } from '../trace/rungs.js';
import { Submit } from '../ui/buttons.js';
import { AmountField, binderOf, ChoiceField, Form, LongField, TextField } from '../ui/fields.js';
import { Empty, Panel, Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Banner, Failure, Quoted } from '../ui/marks.js';

const draftFor = ({ currency, payees, audiences, intents }: Mandate) => ({
  amount: '',
  currency,
  payee: payees[0]?.id ?? '',
  audience: audiences[0] ?? '',
  intent: intents[0] ?? '',
  invoice: '',
  captureId: '',
  memo: '',
  evidence: '',
});
type Draft = ReturnType<typeof draftFor>;

async function dryRun(
  mandateId: string,
  { amount, currency, evidence, ...names }: Draft,
): Promise<Judged & Check> {
  const proposal: Proposal = {
    ...Object.fromEntries(Object.entries(names).filter(([, name]) => name.trim() !== '')),
    mandateId,
    currency,
    amount: amountFrom(amount),
    evidence: evidence ? [{ source: 'Typed in the console', text: evidence }] : undefined,
  };
  const [check, terms] = await Promise.all([
    post(API.proposals.check({ body: proposal })),
    get(API.mandates.get({ id: mandateId })),
  ]);
  const breaches = check.rule ? [{ rule: check.rule, message: check.message }] : [];
  return {
    ...check,
    proposal,
    terms,
    budget: { ...terms.budget, remaining: terms.available ?? terms.budget.remaining },
    limitUsage: terms.limitUsage,
    breaches,
    hasEvidence: evidence !== '',
  };
}

export function TryIt({ id: mandateId }: { id: string }): ReactNode {
  const recent = useResource(API.mandates.list({ query: { status: 'active', limit: 100 } }));
  const named = useResource(mandateId ? API.mandates.get({ id: mandateId }) : undefined);
  return (
    <Screen
      title="Try it"
      about="Type a proposal and see where it stops. The check is recorded; nothing is reserved or paid."
    >
      {mandateId ? (
        <Loaded from={named}>{(mandate) => <Bench mandates={[mandate]} />}</Loaded>
      ) : (
        <Loaded from={recent}>{({ items }) => <Bench mandates={items} />}</Loaded>
      )}
    </Screen>
  );
}

function Bench({ mandates }: { mandates: Mandate[] }): ReactNode {
  // It stays chosen when it leaves the list, so that the form and its verdict do not move to another.
  const [mandate = mandates[0], choose] = useState(mandates[0]);
  const run = useAction<Judged & Check>();

  if (!mandate)
    return (
      <div className="panel">
        <Empty title="There is no active mandate to try">
          <Link to="/mandates">See the mandates</Link>
        </Empty>
      </div>
    );
  const choices = Object.fromEntries(
    [mandate, ...mandates].map((each) => [
      each.id,
      revealed(`${titleOf(each)} · ${money(each.maxTotal, each.currency)}`),
    ]),
  );
  const { result } = run;
  return (
    <div className="bench">
      <Panel title="Proposal">
        <ChoiceField
          label="Mandate"
          choices={choices}
          value={mandate.id}
          onChange={(id) => {
            choose(mandates.find((each) => each.id === id));
            run.reset();
          }}
        />
        <ProposalForm key={mandate.id} mandate={mandate} action={run} />
      </Panel>
      <Panel title="Verdict" actions={result && <Link to={linkTo('trace', result.id)}>See its record</Link>}>
        <div aria-live="polite">
          {result && (
            <Banner tone={VERDICT_LABELS[result.verdict].tone} title={VERDICT_LABELS[result.verdict].text}>
              {!result.rule && <Quoted text={withMoney(result.message)} />}
            </Banner>
          )}
        </div>
        {result ? (
          <RuleLadder of={result} />
        ) : (
          <Empty title={run.isBusy ? 'Checking…' : 'No verdict yet'}>
            Try an amount above the cap, or a payee that is not listed.
          </Empty>
        )}
      </Panel>
    </div>
  );
}

function ProposalForm({ mandate, action }: { mandate: Mandate; action: Action<Judged & Check> }): ReactNode {
  const [draft, setDraft] = useState(draftFor(mandate));
  const bind = binderOf(draft, (changed) => {
    setDraft(changed);
    // A verdict is only ever shown beside the proposal that got it.
    action.reset();
  });
  return (
    <Form action={action} onSubmit={() => action.run(() => dryRun(mandate.id, draft))}>
      <div className="fields paired">
        <AmountField label="Amount" required {...bind('amount')} />
        <TextField label="Currency" required {...bind('currency')} />
        <TextField label="Payee" list="payees" {...bind('payee')} />
        <TextField label="Audience" {...bind('audience')} />
        <TextField label="Intent" {...bind('intent')} />
        <TextField label="Invoice (optional)" {...bind('invoice')} />
        <TextField label="Memo (optional)" {...bind('memo')} />
        {mandate.payees.some(({ rail }) => rail === 'refund') && (
          <TextField label="Capture to refund" {...bind('captureId')} />
        )}
      </div>
      <datalist id="payees">
        {mandate.payees.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </datalist>
      <LongField
        label="Evidence"
        hint={
          mandate.requireEvidence
            ? 'This mandate needs text that shows the amount and the payee.'
            : 'Optional for this mandate.'
        }
        {...bind('evidence')}
      />
      <Failure of={action} />
      <Submit action={action}>Check it</Submit>
    </Form>
  );
}
