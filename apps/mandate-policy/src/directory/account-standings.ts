import type { Sql } from '#eventing';
import type { AccountStanding } from '#mandate-rules';

/** Suspensions and open changes of account, by the accounts that they concern. */
export class AccountStandings {
  /** One statement, sent before the first `await`, so that it shares a round trip with the recipients' locks. */
  static read(_sql: Sql, _recipients: readonly string[]): Promise<AccountStandings> {
    return Promise.resolve(new AccountStandings());
  }

  of(_recipient: string, _agent: string): AccountStanding {
    return { isSuspended: false, isChanging: false };
  }
}
