import { useEffect, useId, useRef, useState, type ReactNode } from 'react';
import { download } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { Form, LongField } from './fields.js';
import { Failure } from './marks.js';

interface ConfirmProps<Result> {
  /** On the button that asks, and on the one that confirms. */
  readonly verb: string;
  readonly question: string;
  readonly look?: 'primary' | 'danger';
  readonly note?: 'optional' | 'required';
  readonly act: (note: string | undefined) => Promise<Result>;
  readonly onOpen?: () => void;
  /** While true, something that the answer depends on is still being read. */
  readonly isWaiting?: boolean;
  /** Called once the dialog has closed, when the page can take the focus again. */
  readonly onDone?: (result: Result) => void;
  readonly children?: ReactNode;
}

/** A button that asks before it acts. */
export function Confirm<Result>(props: ConfirmProps<Result>): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        className={props.look}
        onClick={() => {
          props.onOpen?.();
          setOpen(true);
        }}
      >
        {props.verb}
      </button>
      {isOpen && <Question {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function Question<Result>({
  verb,
  question,
  look,
  note,
  act,
  onDone,
  isWaiting,
  children,
  onClose,
}: ConfirmProps<Result> & { onClose: () => void }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [text, setText] = useState('');
  const action = useAction();
  useEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  const confirm = async (): Promise<void> => {
    const result = await act(text.trim() || undefined);
    close();
    onDone?.(result);
  };
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <Form onSubmit={() => action.run(confirm)}>
        <h2 id={titleId}>{question}</h2>
        {children}
        {note && (
          <LongField
            label={note === 'required' ? 'Reason' : 'Note (optional)'}
            hint="Kept in the ledger for good."
            required={note === 'required'}
            value={text}
            onChange={setText}
          />
        )}
        <Failure of={action} />
        <div className="actions end">
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button
            className={look === 'danger' ? 'danger solid' : 'primary'}
            disabled={isWaiting}
            aria-disabled={action.isBusy}
          >
            {verb}
          </button>
        </div>
      </Form>
    </dialog>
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
