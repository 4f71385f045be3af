import { useState, type ReactNode } from 'react';
import { API } from '#api';
import type { OidcClient } from '#contracts';
import { hasStatus, invalid } from '../api/errors.js';
import { get } from '../api/http.js';
import { isKeyLike, storeKey } from '../api/key-store.js';
import { beginSignIn } from '../api/session.js';
import { useAction } from '../api/use-action.js';
import { useResource } from '../api/use-resource.js';
import { CheckField, Form, TextField } from '../ui/fields.js';
import { Screen } from '../ui/layout.js';
import { Banner, Failure, Quoted } from '../ui/marks.js';
import logo from './logo.svg';
import type { Notice } from './notice.js';

function ProviderSignIn({ client }: { client: OidcClient }): ReactNode {
  const action = useAction();
  return (
    <Form onSubmit={() => action.run(() => beginSignIn(client))}>
      <Failure of={action} />
      <button className="primary" aria-disabled={action.isBusy}>
        Sign in with your organisation
      </button>
    </Form>
  );
}

export function SignIn({ notice }: { notice?: Notice }): ReactNode {
  const client = useResource(API.keys.signIn(), 'never').data?.oidc;
  const [key, setKey] = useState('');
  const [remember, setRemember] = useState(false);
  const action = useAction();
  const signIn = async (): Promise<void> => {
    if (!isKeyLike(key.trim()))
      throw invalid('key', 'That is not a key. Paste it whole, with nothing around it.');
    await get(API.keys.me(), { key: key.trim() }).catch((error: unknown) => {
      throw hasStatus(error, 401) ? invalid('key', error.message) : error;
    });
    storeKey(key.trim(), remember);
  };
  return (
    <main className="sign-in panel">
      <img src={logo} alt="" width={40} height={40} />
      <Screen title="Sign in" about="Outlay checks, records and reconciles what agents spend through PayPal.">
        {notice && !action.error && (
          <Banner tone="doubt" title={notice.title} role="alert">
            {notice.detail && <Quoted text={notice.detail} />}
          </Banner>
        )}
        {client && <ProviderSignIn client={client} />}
        <Form action={action} onSubmit={() => action.run(signIn)}>
          <TextField
            label="Key"
            name="key"
            type="password"
            autoComplete="current-password"
            hint="An admin makes one for you. A token from your identity provider works too."
            required
            autoFocus
            value={key}
            onChange={setKey}
          />
          <CheckField label="Stay signed in on this device" value={remember} onChange={setRemember} />
          <Failure of={action} />
          <button className={client ? undefined : 'primary'} aria-disabled={action.isBusy}>
            Sign in
          </button>
        </Form>
      </Screen>
    </main>
  );
}
