import type { ReactNode } from 'react';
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
  path,
  fileName,
  children,
}: {
  path: string;
  fileName: string;
  children: string;
}): ReactNode {
  const action = useAction();
  return (
    <>
      <button
        type="button"
        aria-disabled={action.isBusy}
        onClick={() => action.run(() => download(path, fileName))}
      >
        {action.isBusy ? 'Preparing…' : children}
      </button>
      <Failure of={action} />
    </>
  );
}

const FORMATS = { xlsx: 'Excel', csv: 'CSV', json: 'JSON' };

/** One button for each format of a report. */
export function Downloads({
  pathOf,
  name,
  noun,
}: {
  pathOf: (format: string) => string;
  name: string;
  noun?: string;
}): ReactNode {
  return (
    <div className="actions">
      {Object.entries(FORMATS).map(([format, text]) => (
        <Download key={pathOf(format)} path={pathOf(format)} fileName={`${name}.${format}`}>
          {noun ? `${text} ${noun}` : text}
        </Download>
      ))}
    </div>
  );
}
