import type { ReactNode } from 'react';
import { pathOf, type Call } from '#api';
import { download } from '../api/http.js';
import { useAction, type ActionState } from '../api/use-action.js';
import { Question, useDialog, type QuestionProps } from './dialog.js';
import { Failure } from './marks.js';

/** The dialog keeps the facts as they were when it opened. */
export function DialogButton({
  verb,
  look,
  children,
}: Pick<QuestionProps, 'verb' | 'look' | 'children'>): ReactNode {
  const show = useDialog();
  return (
    <button type="button" className={look} onClick={() => show(children)}>
      {verb}
    </button>
  );
}

/** A button that asks before it acts. */
export function Confirm(props: QuestionProps): ReactNode {
  return (
    <DialogButton verb={props.verb} look={props.look}>
      <Question {...props} />
    </DialogButton>
  );
}

export function Submit({ action, children }: { action: ActionState; children: string }): ReactNode {
  return (
    <button className="primary" aria-disabled={action.isBusy}>
      {children}
    </button>
  );
}

export function Download({
  call,
  fileName,
  children,
}: {
  call: Call;
  fileName: string;
  children: string;
}): ReactNode {
  const action = useAction();
  return (
    <>
      <button
        type="button"
        aria-disabled={action.isBusy}
        onClick={() => action.run(() => download(call, fileName))}
      >
        {action.isBusy ? 'Preparing…' : children}
      </button>
      <Failure of={action} />
    </>
  );
}

const FORMATS = { xlsx: 'Excel', csv: 'CSV', json: 'JSON' };
type Format = keyof typeof FORMATS;

/** One button for each format of a report. */
export function Downloads({
  callFor,
  name,
  noun,
}: {
  callFor: (format: Format) => Call;
  name: string;
  noun?: string;
}): ReactNode {
  return (
    <div className="actions">
      {(Object.entries(FORMATS) as [Format, string][]).map(([format, text]) => (
        <Download key={pathOf(callFor(format))} call={callFor(format)} fileName={`${name}.${format}`}>
          {noun ? `${text} ${noun}` : text}
        </Download>
      ))}
    </div>
  );
}
