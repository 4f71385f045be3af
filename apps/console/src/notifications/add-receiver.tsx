import { useState, type ReactNode } from 'react';
import { API } from '#api';
import type { NewReceiver, NotificationFormat, NotificationKind, ReceiverRequest } from '#contracts';
import { hasStatus } from '../api/errors.js';
import { post } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { Submit } from '../ui/buttons.js';
import { binderOf, ChecksField, ChoiceField, Form, TextField } from '../ui/fields.js';
import { Panel } from '../ui/layout.js';
import { Banner, Failure, Secret } from '../ui/marks.js';

export const KIND_NAMES: Readonly<Record<NotificationKind, string>> = {
  hold: 'Holds',
  budget: 'Budgets nearly used, and higher fees',
  unknown_outcome: 'Unknown outcomes',
  finding: 'Findings',
  ledger_fault: 'Ledger faults',
  payment: 'Every change of a payment',
};
export const FORMAT_NAMES: Readonly<Record<NotificationFormat, string>> = {
  webhook: 'Signed webhook',
  slack: 'Slack message',
};

const KINDS = Object.keys(KIND_NAMES) as NotificationKind[];
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');
const BLANK: Omit<ReceiverRequest, 'kinds'> & { kinds: readonly NotificationKind[] } = {
  name: '',
  url: '',
  format: 'webhook',
  kinds: KINDS.filter((kind) => kind !== 'payment'),
};

export function AddReceiver({ allowedHosts }: { allowedHosts: readonly string[] }): ReactNode {
  const [draft, setDraft] = useState(BLANK);
  // It stays until an answer comes, so that trying again adds no second receiver.
  const [idempotencyKey, setKey] = useState(newKey);
  const bind = binderOf(draft, setDraft);
  const action = useAction<NewReceiver>();
  if (allowedHosts.length === 0) {
    return (
      <Banner tone="quiet" title="This deployment allows no hosts yet">
        List them in the gateway's settings, such as <code>OUTLAY_NOTIFICATION_HOSTS=hooks.slack.com</code>,
        and start it again.
      </Banner>
    );
  }
  const add = async (): Promise<NewReceiver> => {
    const body = { ...draft, idempotencyKey };
    const receiver = await post(API.notifications.register({ body })).catch((error: unknown) => {
      if (hasStatus(error, 409)) setKey(newKey());
      throw error;
    });
    setKey(newKey());
    setDraft(BLANK);
    return receiver;
  };

  return (
    <Panel title="Add a receiver" about={`Allowed hosts: ${allowedHosts.join(', ')}`}>
      <Form action={action} onSubmit={() => action.run(add)}>
        <div className="fields">
          <TextField label="Name" required {...bind('name')} />
          <TextField label="URL" type="url" hint="Only its host is shown again." required {...bind('url')} />
          <ChoiceField label="Format" choices={FORMAT_NAMES} {...bind('format')} />
        </div>
        <ChecksField label="Tell it about" choices={KIND_NAMES} {...bind('kinds')} />
        <Failure of={action} />
        {action.result &&
          (action.result.secret ? (
            <Secret
              title={`You added ${action.result.name}. Copy its signing secret now: it is shown once`}
              value={action.result.secret}
            />
          ) : (
            <Banner tone="good" role="status" title={`You added ${action.result.name}`} />
          ))}
        <div className="actions">
          <Submit action={action}>Add the receiver</Submit>
        </div>
      </Form>
    </Panel>
  );
}
