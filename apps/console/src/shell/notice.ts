import { API } from '#api';
import { messageOf } from '../api/errors.js';
import { get } from '../api/http.js';
import { storeSession } from '../api/key-store.js';
import { finishSignIn, isAnswerInAddress } from '../api/session.js';

/** Why someone is looking at the sign-in page. */
export interface Notice {
  readonly title: string;
  readonly detail?: string;
}

/** Runs before the first page is drawn. A session is kept only if the gateway accepts its token. */
export async function takeAnswerFromAddress(): Promise<Notice | undefined> {
  if (!isAnswerInAddress()) return undefined;
  try {
    const session = await finishSignIn();
    await get(API.keys.me(), { key: session.accessToken });
    storeSession(session);
    return undefined;
  } catch (error) {
    return { title: 'You were not signed in', detail: messageOf(error) };
  }
}
