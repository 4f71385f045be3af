import { useEffect, useState, type ReactNode } from 'react';
import type { Caller } from '#contracts';
import { apiEvents } from '../api/http.js';
import { storeKey, useStoredKey } from '../api/key-store.js';
import { useResource } from '../api/use-resource.js';
import { Loaded } from '../ui/loaded.js';
import { CallerContext } from './caller.js';
import { Frame } from './frame.js';
import { SignIn } from './sign-in.js';

export function App(): ReactNode {
  const key = useStoredKey();
  const [wasRefused, setRefused] = useState(false);
  useEffect(() => {
    if (key === null) return undefined;
    setRefused(false);
    const signOut = (): void => {
      setRefused(true);
      storeKey(null);
    };
    apiEvents.addEventListener('refused', signOut);
    return () => apiEvents.removeEventListener('refused', signOut);
  }, [key]);
  return key === null ? <SignIn wasRefused={wasRefused} /> : <SignedIn key={key} />;
}

function SignedIn(): ReactNode {
  const me = useResource<Caller>('/v1/me');
  if (!me.data)
    return (
      <main className="sign-in">
        <Loaded from={me}>{() => null}</Loaded>
      </main>
    );
  return (
    <CallerContext value={me.data}>
      <Frame caller={me.data} />
    </CallerContext>
  );
}
