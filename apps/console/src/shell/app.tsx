import { useEffect, useState, type ReactNode } from 'react';
import { API } from '#api';
import { apiEvents } from '../api/http.js';
import { isKeyLike, storedSession, storeKey, useIdentity } from '../api/key-store.js';
import { signOut } from '../api/session.js';
import { useResource } from '../api/use-resource.js';
import { Loading } from '../ui/loaded.js';
import { CallerContext } from './caller.js';
import { Frame } from './frame.js';
import type { Notice } from './notice.js';
import { SignIn } from './sign-in.js';

const KEY_REFUSED = { title: 'The key was refused. It may have expired or been revoked.' };
const LINK_DAMAGED = {
  title: 'The key in that link is damaged',
  detail: 'Open the whole link, or paste the key.',
};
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
    const leaveWith = (reason: Notice): void => {
      setNotice(reason);
      storeKey(null);
    };
    if (!isKeyLike(identity)) return leaveWith(LINK_DAMAGED);
    setNotice(undefined);
    const refused = (): void => leaveWith(storedSession() ? SESSION_ENDED : KEY_REFUSED);
    apiEvents.addEventListener('refused', refused);
    return () => apiEvents.removeEventListener('refused', refused);
  }, [identity]);
  const leave = (): void => void signOut().catch(() => setNotice(PROVIDER_NOT_TOLD));
  return identity === null || !isKeyLike(identity) ? (
    <SignIn notice={notice} />
  ) : (
    <SignedIn key={identity} onSignOut={leave} />
  );
}

function SignedIn({ onSignOut }: { onSignOut: () => void }): ReactNode {
  const { data, error } = useResource(API.keys.me());
  if (data)
    return (
      <CallerContext value={data}>
        <Frame caller={data} onSignOut={onSignOut} />
      </CallerContext>
    );
  return error ? (
    <SignIn notice={{ title: 'Your key could not be checked yet', detail: error.message }} />
  ) : (
    <main className="sign-in">
      <Loading />
    </main>
  );
}
