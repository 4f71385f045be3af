import { useRef, useState, type ReactNode } from 'react';
import { API } from '#api';
import type { Statement, StatementPreview } from '#contracts';
import { counted, grouped, paidOutIn } from '#words';
import { hasStatus, invalid } from '../api/errors.js';
import { get, post } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { useResource } from '../api/use-resource.js';
import { utcDay, when } from '../text/format.js';
import {
  binderOf,
  CheckField,
  ChoiceField,
  Field,
  Form,
  TextField,
  ZoneField,
  type Binder,
} from '../ui/fields.js';
import { useDialog } from '../ui/dialog.js';
import { Facts, Panel } from '../ui/layout.js';
import { Banner, Failure } from '../ui/marks.js';
import { Replacing } from './replacing.js';
import { coverOf, labelOf, Problems } from './statement-facts.js';

const DATE_ORDERS = { '': 'Tell from the file', dmy: 'Day first', mdy: 'Month first' };
const NO_DECLARATION = { from: '', to: '', complete: false };

/** What is read, and how. */
interface Source {
  readonly file?: File;
  readonly timeZone: string;
  readonly dateOrder: keyof typeof DATE_ORDERS;
}

/** A file is refused in sentences, which name the option that would help if there is one. */
function atItsField(error: unknown): never {
  if (!hasStatus(error, 413, 422)) throw error;
  throw invalid(/dateOrder|timeZone/.exec(error.message)?.[0] ?? 'body', error.message);
}

/** A file is read first, so that nobody declares it complete without having seen its dates and sums. */
export function Upload({ timeZone }: { timeZone: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [source, setSource] = useState<Source>({ timeZone: timeZone || 'UTC', dateOrder: '' });
  const [declaration, setDeclaration] = useState(NO_DECLARATION);
  const [reading, sending] = [useAction<StatementPreview>(), useAction<Statement | undefined>()];
  const show = useDialog();
  const read = (changed: Source): void => {
    const { file, ...options } = changed;
    setSource(changed);
    setDeclaration(file === source.file ? { ...declaration, complete: false } : NO_DECLARATION);
    reading.reset();
    if (!file) return;
    sending.reset();
    reading.run(() => get(API.statements.preview({ query: options, body: file })).catch(atItsField));
  };
  const upload = async ({ file, ...options }: Source, replace?: true): Promise<Statement> => {
    if (!file) throw invalid('body', 'Choose a file.');
    const complete = declaration.complete || undefined;
    const query = { ...options, ...declaration, complete, name: file.name, replace };
    const statement = await post(API.statements.import({ query, body: file })).catch(atItsField);
    if (input.current) input.current.value = '';
    read({ ...options, dateOrder: '' });
    return statement;
  };
  const uploadOrAsk = (): Promise<Statement | undefined> =>
    upload(source).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
      show(<Replacing loss={error} replace={() => upload(source, true)} />);
      return undefined;
    });
  const [bind, preview] = [binderOf(source, read), reading.result];
  const action = preview ? sending : reading;
  return (
    <Panel title="Upload a statement" about="An activity download or a report from PayPal, as it was saved.">
      <Form
        action={action}
        onSubmit={() => (preview ? !isUnreadable(preview) && sending.run(uploadOrAsk) : read(source))}
      >
        <fieldset className="fields three" disabled={sending.isBusy}>
          <Field label="File" name="body name">
            {(ids) => (
              <input
                {...ids}
                ref={input}
                type="file"
                required
                onChange={({ target }) => read({ ...source, dateOrder: '', file: target.files?.[0] })}
              />
            )}
          </Field>
          <ZoneField label="The PayPal account's time zone" {...bind('timeZone')} />
          <ChoiceField label="Its dates" choices={DATE_ORDERS} {...bind('dateOrder')} />
        </fieldset>
        {preview && <Preview of={preview} bind={binderOf(declaration, setDeclaration)} />}
        <Failure of={action} />
        <div className="actions">
          <button className="primary" aria-disabled={action.isBusy || (preview && isUnreadable(preview))}>
            {action.isBusy ? 'Reading…' : 'Upload'}
          </button>
        </div>
      </Form>
      {sending.result && <Uploaded first={sending.result} />}
    </Panel>
  );
}

const isUnreadable = ({ rows, problemCount }: StatementPreview): boolean => rows === 0 && problemCount > 0;

function Preview({
  of: preview,
  bind,
}: {
  of: StatementPreview;
  bind: Binder<typeof NO_DECLARATION>;
}): ReactNode {
  const { rows, days, zones, statedPeriod, problemCount, incomplete } = preview;
  const isComplete = bind('complete').value;
  const flaw = problemCount > 0 ? `${counted(problemCount, 'row')} could not be read in full.` : incomplete;
  return (
    <>
      <h3>What the file holds. Nothing is imported yet.</h3>
      <Facts
        across
        of={{
          Rows: grouped(String(rows)),
          'First row': days && utcDay(days.first),
          'Last row': days && utcDay(days.last),
          'Its times are in': zones.join(', '),
          'Paid out': paidOutIn(preview),
          'It states its period': statedPeriod && `${when(statedPeriod.from)} up to ${when(statedPeriod.to)}`,
        }}
      />
      {isUnreadable(preview) ? (
        <Banner tone="bad" role="alert" title="No row could be read, so there is nothing to upload" />
      ) : (
        flaw && (
          <Banner tone="doubt" title="Its rows can be judged, but it cannot cover a period">
            {flaw}
          </Banner>
        )
      )}
      <Problems of={preview} />
      {!flaw && !statedPeriod && (
        <>
          <div className="fields three">
            <TextField
              label="First day in it"
              hint="As you chose it at PayPal"
              type="date"
              required={isComplete}
              {...bind('from')}
            />
            <TextField
              label="Last day in it"
              type="date"
              required={isComplete}
              min={bind('from').value}
              {...bind('to')}
            />
          </div>
          <CheckField
            label="I declare that it holds all of the account's activity on those days"
            {...bind('complete')}
          />
        </>
      )}
    </>
  );
}

/** It follows the statement, which someone may withdraw. */
function Uploaded({ first }: { first: Statement }): ReactNode {
  const statement = useResource(API.statements.read({ id: first.id })).data ?? first;
  const { tone, text } = labelOf(statement);
  return (
    <Banner role="status" tone={tone} title={`${statement.name ?? 'The file'}: ${text}`}>
      {coverOf(statement)}
    </Banner>
  );
}
