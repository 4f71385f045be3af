import { useState, type ReactNode } from 'react';
import { post } from '../api/http.js';
import { Confirm } from '../ui/buttons.js';
import { ChoiceField, TextField } from '../ui/fields.js';

const OUTCOMES = {
  paid: 'Paid: book it as spent',
  failed: 'Failed: free the budget',
  returned: 'Returned: free the budget',
};

export function Resolve({ paymentId }: { paymentId: string }): ReactNode {
  const [outcome, setOutcome] = useState('paid');
  const [reference, setReference] = useState('');
  const resolve = (reason?: string): Promise<unknown> =>
    post(`/v1/payments/${paymentId}/resolve`, { outcome, reason, reference: reference.trim() || undefined });
  return (
    <Confirm verb="Resolve" question="Settle this payment by hand?" note="required" act={resolve}>
      <p>Look it up at PayPal first. Outlay will never send it afterwards.</p>
      <ChoiceField label="What PayPal shows" choices={OUTCOMES} value={outcome} onChange={setOutcome} />
      <TextField label="PayPal's id (optional)" value={reference} onChange={setReference} />
    </Confirm>
  );
}
