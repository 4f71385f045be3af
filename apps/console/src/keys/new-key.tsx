import { useState, type ReactNode } from 'react';
import { API } from '#api';
import type { NewApiKey, Role } from '#contracts';
import { post } from '../api/http.js';
import { useAction } from '../api/use-action.js';
import { boundsOf, LOCAL_ZONE, namesIn } from '../text/format.js';
import { Submit } from '../ui/buttons.js';
import { binderOf, ChecksField, Form, TextField } from '../ui/fields.js';
import { Panel } from '../ui/layout.js';
import { Failure, Secret } from '../ui/marks.js';

export const ROLE_NAMES: Readonly<Record<Role, string>> = {
  admin: 'Admin',
  approver: 'Approver',
  finance: 'Finance',
  auditor: 'Auditor',
  agent: 'Agent',
};

const LOST =
  'No answer came, so a key may have been made that nobody has seen. If the Keys page lists it, revoke it. Then make another.';
const BLANK = { name: '', roles: [] as readonly Role[], groups: '', expiresAt: '' };

/** Only a key's hash is stored, so a lost answer cannot be read back. */
export function makeKey(request: {
  name: string;
  roles: readonly Role[];
  groups?: string[];
  expiresAt?: string;
}): Promise<NewApiKey> {
  return post(API.keys.create({ body: request }), LOST);
}

export function NewKeySecret({ of: { name, key } }: { of: NewApiKey }): ReactNode {
  return <Secret title={`Copy the key for ${name} now: it is shown once`} value={key} />;
}

export function NewKey(): ReactNode {
  const [draft, setDraft] = useState(BLANK);
  const [bind, action] = [binderOf(draft, setDraft), useAction<NewApiKey>()];
  const isAgent = draft.roles.includes('agent');
  const make = async (): Promise<NewApiKey> => {
    const { name, roles, groups, expiresAt } = draft;
    const made = await makeKey({
      name: name.trim(),
      roles,
      groups: isAgent ? undefined : namesIn(groups),
      expiresAt: boundsOf(expiresAt, LOCAL_ZONE)?.last ?? (expiresAt || undefined),
    });
    setDraft(BLANK);
    return made;
  };
  return (
    <Panel
      title="Make a key"
      about="Its roles and groups never change. To change them, make another and revoke this one."
    >
      <Form action={action} onSubmit={() => action.run(make)}>
        <ChecksField label="Roles" choices={ROLE_NAMES} {...bind('roles')} />
        <div className="fields">
          <TextField
            label="Name"
            hint={isAgent ? 'The agent that its mandates name' : "The person's name"}
            required
            {...bind('name')}
          />
          {!isAgent && (
            <TextField
              label="Groups (optional)"
              hint="For approval tiers, separated by commas"
              {...bind('groups')}
            />
          )}
          <TextField label="Last day (optional)" type="date" {...bind('expiresAt')} />
        </div>
        <Failure of={action} />
        {action.result && <NewKeySecret of={action.result} />}
        <div className="actions">
          <Submit action={action}>Make the key</Submit>
        </div>
      </Form>
    </Panel>
  );
}
