export type Cause = 'unsupported' | 'damaged' | 'encrypted' | 'ambiguous' | 'too_large';

/** Why a file is refused. The message is for whoever sent it. */
export class Unreadable extends Error {
  constructor(
    readonly reason: Cause,
    message: string,
  ) {
    super(message);
  }
}

/** Says which attachment a refusal is about. */
export async function inAttachment<Result>(
  name: string,
  read: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    throw new Unreadable(
      error.reason,
      `In its attachment ${JSON.stringify(name.slice(0, 100))}: ${error.message}`,
    );
  }
}
