import { useEffect, useState, type ReactNode } from 'react';
import type { Caller } from '#contracts';
import { apiEvents } from '../api/http.js';
import { storedSession, storeKey, useIdentity } from '../api/key-store.js';
import { signOut } from '../api/session.js';
import { useResource } from '../api/use-resource.js';
import { Loaded } from '../ui/loaded.js';
import { CallerContext } from './caller.js';
import { Frame } from './frame.js';
import type { Notice } from './notice.js';
import { SignIn } from './sign-in.js';

const KEY_REFUSED = { title: 'The key was refused. It may have expired or been revoked.' };
const SESSION_ENDED = { title: 'Your session has ended. Sign in again.' };
const PROVIDER_NOT_TOLD = {
  title: 'You are signed out here, but the identity provider could not be told',
  detail: 'Sign out there too.',
};

export function App({ firstNotice }: { firstNotice?: Notice }): ReactNode {
  const identity = useIdentity();
  const [notice, setNotice] = useState(firstNotice);
  useEffect(() => {
    if (identity === null) return undefined;
    setNotice(undefined);
    const refused = (): void => {
      setNotice(storedSession() ? SESSION_ENDED : KEY_REFUSED);
      storeKey(null);
    };
    apiEvents.addEventListener('refused', refused);
    return () => apiEvents.removeEventListener('refused', refused);
  }, [identity]);
  const leave = (): void => void signOut().catch(() => setNotice(PROVIDER_NOT_TOLD));
  return identity === null ? <SignIn notice={notice} /> : <SignedIn key={identity} onSignOut={leave} />;
}

function SignedIn({ onSignOut }: { onSignOut: () => void }): ReactNode {
  const me = useResource<Caller>('/v1/me');
  if (!me.data)
    return (
      <main className="sign-in">
        <Loaded from={me}>{() => null}</Loaded>
        {me.error && (
          <button type="button" onClick={onSignOut}>
            Sign out
          </button>
        )}
      </main>
    );
  return (
    <CallerContext value={me.data}>
      <Frame caller={me.data} onSignOut={onSignOut} />
    </CallerContext>
  );
}
