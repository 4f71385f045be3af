import type { ReactNode } from 'react';
import { lengthOf } from '#words';
import { AmountField, CheckField, ChoiceField, TextField, type Binder, type Bound } from '../ui/fields.js';
import { showsAccount, type PayeeDraft, type TierDraft } from './draft.js';

const RAILS = { payout: 'Payout, unattended', order: 'Order, confirmed at PayPal', refund: 'Refund' };
const LENGTHS = ['PT1H', 'PT4H', 'P1D', 'P2D', 'P5D', 'P7D', 'P14D', 'P30D'];

interface LengthProps extends Bound {
  readonly label: string;
  readonly hint?: string;
  /** What it means to leave the term out. */
  readonly none: string;
  /** What `PT0S` means, where the term takes it. */
  readonly zero?: string;
}

export function LengthField({ none, zero, ...field }: LengthProps): ReactNode {
  const lengths = [...LENGTHS, field.value]
    .filter((iso) => iso !== '' && iso !== 'PT0S')
    .map((iso): [string, string] => [iso, lengthOf(iso)]);
  return (
    <ChoiceField
      choices={{ '': none, ...(zero && { PT0S: zero }), ...Object.fromEntries(lengths) }}
      {...field}
    />
  );
}

export function payeeFields(bind: Binder<PayeeDraft>, payee: PayeeDraft): ReactNode {
  const isRefund = payee.rail === 'refund';
  return (
    <>
      <TextField label="Id" required {...bind('id')} />
      <TextField label="Name" required {...bind('name')} />
      <ChoiceField label="Paid as" choices={RAILS} {...bind('rail')} />
      {showsAccount(payee) && <TextField label="PayPal account" required={!isRefund} {...bind('account')} />}
      {isRefund && (
        <div>
          {!payee.anyCapture && (
            <TextField label="Capture ids" placeholder="Separated by commas" required {...bind('captures')} />
          )}
          <CheckField label="Any capture" {...bind('anyCapture')} />
        </div>
      )}
    </>
  );
}

export function tierFields(bind: Binder<TierDraft>): ReactNode {
  return (
    <>
      <AmountField label="Above" required {...bind('above')} />
      <TextField label="People" type="number" min={1} required {...bind('count')} />
      <TextField label="From the groups" placeholder="Any approver" {...bind('groups')} />
      <LengthField
        label="Adding up a payee over"
        none="The usual day"
        hint="The usual day is 24 hours, without what a person approved"
        zero="Judge each payment alone"
        {...bind('within')}
      />
    </>
  );
}
