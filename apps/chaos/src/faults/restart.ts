import type { Replica } from '#testing';

const ATTEMPTS = 5;

/** A service exits if its database is down as it starts, and a cluster would start it again. */
export async function restart(replica: Replica): Promise<Replica> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await replica.start();
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
    }
  }
}
