import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { API } from '#api';
import type { Mandate, Registration, Terms } from '#contracts';
import { sentenceCase } from '#words';
import { useAction } from '../api/use-action.js';
import { useResource } from '../api/use-resource.js';
import { linkTo } from '../shell/address.js';
import { when } from '../text/format.js';
import { Submit } from '../ui/buttons.js';
import { useDialog } from '../ui/dialog.js';
import { ChoiceField, Form } from '../ui/fields.js';
import { Screen } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Banner, Failure } from '../ui/marks.js';
import { useAnnounce } from '../ui/receipt.js';
import { AmendmentReview } from './amendment-review.js';
import { draftOf, termsIn, termsOf, withTemplate } from './draft.js';
import { dryRun, register } from './register.js';
import { TEMPLATES } from './templates.js';
import { TermsFields } from './terms-fields.js';

const TEMPLATE_NAMES = Object.fromEntries(Object.keys(TEMPLATES).map((name) => [name, sentenceCase(name)]));
const templateNamed = (name: string): Terms => TEMPLATES[name] as Terms;

export function IssueMandate(): ReactNode {
  const [template, setTemplate] = useState('suppliers');
  const [draft, setDraft] = useState(() => draftOf(templateNamed(template)));
  const [action, announce] = [useAction<Registration>(), useAnnounce()];
  const choose = (name: string): void => {
    setDraft(withTemplate(draft, templateNamed(template), templateNamed(name)));
    setTemplate(name);
    action.reset();
  };
  const issue = async (): Promise<Registration> => {
    const terms = termsOf(draft);
    const foreseen = await dryRun(terms);
    const mandate = foreseen.isNew ? await register(terms) : foreseen;
    if (mandate.isNew)
      announce({ title: `You issued the mandate ${terms.name}` }, linkTo('mandates', mandate.id));
    return mandate;
  };
  const picker = (
    <ChoiceField
      label="Start from a template"
      hint="What you changed stays"
      choices={TEMPLATE_NAMES}
      value={template}
      onChange={choose}
    />
  );
  const known = action.result?.isNew === false && action.result;
  return (
    <div className="stack document">
      <Screen title="Issue a mandate" about="Whatever these terms do not list is refused." actions={picker}>
        <Form action={action} onSubmit={() => action.run(issue)}>
          <TermsFields draft={draft} onChange={setDraft} />
          <Failure of={action} />
          {known && (
            <Banner tone="doubt" role="alert" title="Nothing new was issued">
              These very terms were issued on {when(known.createdAt)}, and{' '}
              <Link to={linkTo('mandates', known.id)}>that mandate</Link> is {known.status}. For a second one,
              choose another name.
            </Banner>
          )}
          <div className="actions end">
            {!action.isBusy && (
              <Link className="button" to="/mandates">
                Cancel
              </Link>
            )}
            <Submit action={action}>Issue the mandate</Submit>
          </div>
        </Form>
      </Screen>
    </div>
  );
}

export function AmendMandate({ id }: { id: string }): ReactNode {
  const mandate = useResource(API.mandates.get({ id }), 'never');
  return (
    <div className="stack document">
      <Screen
        title="Amend a mandate"
        about="You see the difference, and what it would stop, before anything changes."
      >
        <Loaded from={mandate}>{(data) => <AmendForm first={data} />}</Loaded>
      </Screen>
    </div>
  );
}

function AmendForm({ first }: { first: Mandate }): ReactNode {
  // The address may hold a name, which would follow a colleague's amendment while the draft did not.
  const [pinned] = useState(first);
  const mandate = useResource(API.mandates.get({ id: pinned.id })).data ?? pinned;
  const amended = termsIn(pinned);
  const [draft, setDraft] = useState(() => draftOf(amended));
  const [action, show] = [useAction(), useDialog()];
  const review = async (): Promise<void> => {
    const terms = { ...termsOf(draft, amended), supersedes: mandate.id };
    const foreseen = await dryRun(terms);
    if (!foreseen.isNew)
      throw new Error(`This very amendment was made already, on ${when(foreseen.createdAt)}.`);
    if (foreseen.changes.length === 0) throw new Error('No term is changed, so there is nothing to amend.');
    show(<AmendmentReview mandate={mandate} terms={terms} foreseen={foreseen} />);
  };
  return (
    <Form action={action} onSubmit={() => action.run(review)}>
      <TermsFields draft={draft} onChange={setDraft} amended={amended} />
      {mandate.supersededBy && (
        <Banner tone="doubt" title="This version is no longer in force">
          Make your changes to{' '}
          <Link to={linkTo('mandates', mandate.supersededBy)}>the version that replaced it</Link>.
        </Banner>
      )}
      <Failure of={action} />
      <div className="actions end">
        <Link className="button" to={linkTo('mandates', mandate.id)}>
          Cancel
        </Link>
        <Submit action={action}>Review the changes</Submit>
      </div>
    </Form>
  );
}
