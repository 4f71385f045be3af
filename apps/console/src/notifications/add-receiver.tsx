import { useState, type ReactNode } from 'react';
import type { NewReceiver, NotificationFormat, NotificationKind, ReceiverRequest } from '#contracts';
import { post } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { binderOf, CheckField, ChoiceField, Form, TextField } from '../ui/fields.js';
import { Panel } from '../ui/layout.js';
import { Banner, Failure } from '../ui/marks.js';

export const KIND_NAMES: Readonly<Record<NotificationKind, string>> = {
  hold: 'Holds',
  budget: 'Budgets nearly used',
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
const BLANK: ReceiverRequest = {
  name: '',
  url: '',
  format: 'webhook',
  kinds: KINDS.filter((kind) => kind !== 'payment'),
};

export function AddReceiver({ allowedHosts }: { allowedHosts: readonly string[] }): ReactNode {
  const [draft, setDraft] = useState(BLANK);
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
    const receiver = await post<NewReceiver>('/v1/notifications/receivers', draft);
    setDraft(BLANK);
    return receiver;
  };
  const choose = (kind: NotificationKind, isWanted: boolean): void =>
    bind('kinds').onChange(KINDS.filter((each) => (each === kind ? isWanted : draft.kinds.includes(each))));
  return (
    <Panel title="Add a receiver" about={`Allowed hosts: ${allowedHosts.join(', ')}`}>
      <Form onSubmit={() => action.run(add)}>
        <div className="fields">
          <TextField label="Name" required {...bind('name')} />
          <TextField label="URL" type="url" hint="Only its host is shown again." required {...bind('url')} />
          <ChoiceField label="Format" choices={FORMAT_NAMES} {...bind('format')} />
        </div>
        <fieldset className="actions">
          <legend>Tell it about</legend>
          {KINDS.map((kind) => (
            <CheckField
              key={kind}
              label={KIND_NAMES[kind]}
              value={draft.kinds.includes(kind)}
              onChange={(isWanted) => choose(kind, isWanted)}
            />
          ))}
        </fieldset>
        <Failure of={action} />
        {action.result?.secret && (
          <Banner tone="good" role="status" title="Copy its signing secret now: it is shown once">
            <code className="secret">{action.result.secret}</code>
          </Banner>
        )}
        <div className="actions">
          <button className="primary" aria-disabled={action.isBusy}>
            Add the receiver
          </button>
        </div>
      </Form>
    </Panel>
  );
}
