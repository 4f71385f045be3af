import type { ComponentType, ReactNode } from 'react';
import { sentenceCase } from '../text/format.js';
import { AmountField, binderOf, CheckField, ChoiceField, TextField, type Binder } from '../ui/fields.js';
import type { LimitDraft, PayeeDraft } from './draft.js';

const RAILS = { payout: 'Payout, unattended', order: 'Order, confirmed at PayPal', refund: 'Refund' };
const SPANS = {
  day: 'Each day',
  week: 'Each week',
  month: 'Each month',
  quarter: 'Each quarter',
  year: 'Each year',
  PT1H: 'Any hour',
  PT24H: 'Any 24 hours',
  P7D: 'Any 7 days',
};

interface RowsProps<Row> {
  readonly noun: string;
  readonly blank: Row;
  readonly fields: ComponentType<{ bind: Binder<Row> }>;
  readonly value: readonly Row[];
  readonly onChange: (rows: Row[]) => void;
}

/** A list in a form, to which rows can be added. */
export function Rows<Row>({ noun, blank, fields: Fields, value: rows, onChange }: RowsProps<Row>): ReactNode {
  return (
    <>
      {rows.map((row, nth) => (
        <fieldset key={nth} className="row-of-fields" aria-label={`${sentenceCase(noun)} ${nth + 1}`}>
          <div className="fields">
            <Fields bind={binderOf(row, (changed) => onChange(rows.with(nth, changed)))} />
          </div>
          <button type="button" onClick={() => onChange(rows.toSpliced(nth, 1))}>
            Remove
          </button>
        </fieldset>
      ))}
      <div className="actions">
        <button type="button" onClick={() => onChange([...rows, blank])}>
          Add a {noun}
        </button>
      </div>
    </>
  );
}

export function PayeeFields({ bind }: { bind: Binder<PayeeDraft> }): ReactNode {
  return (
    <>
      <TextField label="Id" required {...bind('id')} />
      <TextField label="Name" required {...bind('name')} />
      <ChoiceField label="Paid as" choices={RAILS} {...bind('rail')} />
      {bind('rail').value === 'refund' ? (
        <div>
          <TextField
            label="Capture ids"
            placeholder="Separated by commas"
            required
            disabled={bind('anyCapture').value}
            {...bind('captures')}
          />
          <CheckField label="Any capture" {...bind('anyCapture')} />
        </div>
      ) : (
        <TextField label="PayPal account" required {...bind('account')} />
      )}
    </>
  );
}

export function LimitFields({ bind }: { bind: Binder<LimitDraft> }): ReactNode {
  const span = bind('span');
  return (
    <>
      <ChoiceField
        label="Period"
        choices={
          span.value in SPANS
            ? SPANS
            : { ...SPANS, [span.value]: span.value ? `Any ${span.value}` : 'All time' }
        }
        {...span}
      />
      <AmountField label="Most spent" {...bind('maxAmount')} />
      <TextField label="Most payments" type="number" min={1} {...bind('maxCount')} />
    </>
  );
}
