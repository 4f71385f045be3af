import { createContext, useContext, useEffect, useId, useRef, useState, type ReactNode } from 'react';
import { useLocation } from 'react-router';
import { messageOf } from '../api/errors.js';
import { useAction } from '../api/use-action.js';
import { Form, LongField } from './fields.js';
import { Failure, Quoted } from './marks.js';
import { useAnnounce, type Receipt } from './receipt.js';

const DialogContext = createContext<(dialog: ReactNode) => void>(() => undefined);

/** Shows a `Question`, or a component that draws one. Null closes it. */
export const useDialog = (): ((dialog: ReactNode) => void) => useContext(DialogContext);

/** A dialog is drawn here and not beside its button, so that it and its note stay when a list changes under it. */
export function DialogHost({ children }: { children: ReactNode }): ReactNode {
  const [dialog, setDialog] = useState<ReactNode>();
  const { pathname } = useLocation();
  useEffect(() => () => setDialog(null), [pathname]);
  return (
    <DialogContext value={setDialog}>
      {children}
      {dialog}
    </DialogContext>
  );
}

export interface QuestionProps {
  /** On the button that confirms. */
  readonly verb: string;
  readonly question: string;
  readonly look?: 'primary' | 'danger';
  readonly note?: 'optional' | 'required';
  /** Does it, and says what was done. With `page`, the receipt is shown there. */
  readonly act: (note: string | undefined) => Promise<Receipt & { readonly page?: string }>;
  /** While true it cannot be confirmed, and its text says why. */
  readonly isBlocked?: boolean;
  readonly isWide?: boolean;
  readonly children?: ReactNode;
}

export function Question({
  verb,
  question,
  look,
  note,
  act,
  isBlocked,
  isWide,
  children,
}: QuestionProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [text, setText] = useState('');
  const [action, announce, show] = [useAction(), useAnnounce(), useDialog()];
  useEffect(() => dialog.current?.showModal(), []);
  // Closing it natively first gives the focus back to its button.
  const close = (): void => {
    if (!dialog.current) return;
    dialog.current.close();
    show(null);
  };
  const confirm = async (): Promise<void> => {
    const receipt = await act(text.trim() || undefined).catch((error: unknown) => {
      // Back can take the dialog away while its request is in flight.
      if (!dialog.current?.open)
        announce({ tone: 'bad', title: `"${verb}" ended in an error`, detail: messageOf(error) });
      throw error;
    });
    announce(receipt, receipt.page);
    close();
  };
  return (
    <dialog
      ref={dialog}
      className={isWide ? 'wide' : undefined}
      aria-labelledby={titleId}
      closedby={action.isBusy ? 'none' : 'closerequest'}
      onCancel={(event) => (action.isBusy ? event.preventDefault() : close())}
      onClose={() => show(null)}
    >
      <Form action={action} onSubmit={() => !isBlocked && action.run(confirm)}>
        <h2 id={titleId}>
          <Quoted text={question} />
        </h2>
        {children}
        {note && <NoteField isRequired={note === 'required'} value={text} onChange={setText} />}
        <Failure of={action} />
        <div className="actions end">
          <span role="status" className="muted">
            {action.isBusy && 'Sent. Waiting for the answer…'}
          </span>
          <button type="button" disabled={action.isBusy} onClick={close}>
            Cancel
          </button>
          <button
            className={look === 'danger' ? 'danger solid' : 'primary'}
            aria-disabled={action.isBusy || isBlocked}
          >
            {verb}
          </button>
        </div>
      </Form>
    </dialog>
  );
}

function NoteField({
  isRequired,
  ...field
}: {
  isRequired: boolean;
  value: string;
  onChange: (text: string) => void;
}): ReactNode {
  return (
    <LongField
      name="note reason"
      label={isRequired ? 'Reason' : 'Note (optional)'}
      hint="Kept in the ledger for good."
      required={isRequired}
      {...field}
    />
  );
}
