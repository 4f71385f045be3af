import { useState, type ReactNode } from 'react';
import { get } from '../api/http.js';
import { storeKey } from '../api/key-store.js';
import { useAction } from '../api/use-action.js';
import { CheckField, Form, TextField } from '../ui/fields.js';
import { Screen } from '../ui/layout.js';
import { Banner, Failure } from '../ui/marks.js';
import logo from './logo.svg';

export function SignIn({ wasRefused }: { wasRefused: boolean }): ReactNode {
  const [key, setKey] = useState('');
  const [remember, setRemember] = useState(false);
  const action = useAction();
  const signIn = async (): Promise<void> => {
    if (!/^[!-~]+$/.test(key.trim()))
      throw new Error('That is not a key. Paste it whole, with nothing around it.');
    await get('/v1/me', { key: key.trim() });
    storeKey(key.trim(), remember);
  };
  return (
    <main className="sign-in panel">
      <img src={logo} alt="" width={40} height={40} />
      <Screen title="Sign in" about="Outlay checks, records and reconciles what agents spend through PayPal.">
        <Form onSubmit={() => action.run(signIn)}>
          {wasRefused && !action.failure && (
            <Banner
              tone="doubt"
              title="The key was refused. It may have expired or been revoked."
              role="alert"
            />
          )}
          <TextField
            label="Key"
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
          <button className="primary" aria-disabled={action.isBusy}>
            Sign in
          </button>
        </Form>
      </Screen>
    </main>
  );
}
