import { useState, type ReactNode } from 'react';
import type { Statement } from '#contracts';
import { post, withQuery } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { counted, when } from '../text/format.js';
import { binderOf, CheckField, ChoiceField, Field, Form, TextField } from '../ui/fields.js';
import { Panel } from '../ui/layout.js';
import { Banner, Failure, Quoted } from '../ui/marks.js';
import { Table } from '../ui/table.js';

const DATE_ORDERS = { '': 'Tell from the file', dmy: 'Day first', mdy: 'Month first' };

export function Upload({ timeZone }: { timeZone: string }): ReactNode {
  const [file, setFile] = useState<File>();
  const [draft, setDraft] = useState({
    from: '',
    to: '',
    timeZone,
    dateOrder: '',
    complete: false,
  });
  const bind = binderOf(draft, setDraft);
  const action = useAction<Statement>();
  const upload = (chosen: File): Promise<Statement> =>
    post(
      withQuery('/v1/statements', { ...draft, complete: draft.complete ? 'true' : '', name: chosen.name }),
      chosen,
    );
  const { result } = action;
  return (
    <Panel title="Upload a statement" about="An activity download or a report from PayPal, as it was saved.">
      <Form onSubmit={() => file && action.run(() => upload(file))}>
        <Field label="File">
          {(ids) => (
            <input {...ids} type="file" required onChange={({ target }) => setFile(target.files?.[0])} />
          )}
        </Field>
        <div className="fields">
          <TextField label="First day in it" type="date" required={draft.complete} {...bind('from')} />
          <TextField label="Last day in it" type="date" required={draft.complete} {...bind('to')} />
          <TextField label="Time zone of those days" required {...bind('timeZone')} />
          <ChoiceField label="Its dates" choices={DATE_ORDERS} {...bind('dateOrder')} />
        </div>
        <CheckField
          label="I declare that it holds all of the account's activity on those days"
          {...bind('complete')}
        />
        <div className="actions">
          <button className="primary" aria-disabled={action.isBusy}>
            {action.isBusy ? 'Reading…' : 'Upload'}
          </button>
        </div>
      </Form>
      <Failure of={action} />
      {result && (
        <Banner
          role="status"
          tone={result.coverage && result.warnings.length === 0 ? 'good' : 'doubt'}
          title={`Read ${counted(result.rows, 'row')}, with ${counted(result.problemCount, 'problem')}`}
        >
          <Covers statement={result} />
        </Banner>
      )}
      {result && <Problems statement={result} />}
    </Panel>
  );
}

export function Covers({
  statement: { coverage, whyNoCoverage, warnings },
}: {
  statement: Statement;
}): ReactNode {
  return (
    <Quoted
      text={
        coverage
          ? `It covers ${when(coverage.from)} up to ${when(coverage.to)}.${warnings.map((warning) => ` Warning: ${warning}`).join('')}`
          : (whyNoCoverage ?? 'It covers no period.')
      }
    />
  );
}

export function Problems({ statement: { problems, problemCount } }: { statement: Statement }): ReactNode {
  return (
    problems.length > 0 && (
      <>
        <Table
          rows={problems}
          columns={[
            {
              name: 'Where',
              kind: 'tight',
              cell: ({ line, file }) => (
                <>
                  <strong>Line {line}</strong>
                  {file && (
                    <small>
                      <Quoted text={file} />
                    </small>
                  )}
                </>
              ),
            },
            { name: 'Problem', kind: 'wide', cell: ({ message }) => <Quoted text={message} /> },
          ]}
        />
        {problemCount > problems.length && (
          <small>
            The first {problems.length} of {problemCount}.
          </small>
        )}
      </>
    )
  );
}
