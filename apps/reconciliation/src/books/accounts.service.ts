import { Injectable } from '@nestjs/common';
import { actorOf, type AccountMapping, type Accounts, type Caller } from '#contracts';
import { Database, EventStore, readValues, type Sql } from '#eventing';
import { canonicalJson } from '#signing';

const STREAM = 'accounts';

@Injectable()
export class AccountsService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
  ) {}

  async read(sql: Sql = this.database): Promise<Accounts> {
    const [newest] = await readValues<Accounts>(
      sql,
      'SELECT view FROM account_mappings ORDER BY version DESC LIMIT 1',
    );
    return newest ?? { mapping: null, version: 0 };
  }

  set(mapping: AccountMapping, caller: Caller): Promise<Accounts> {
    return this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [STREAM]);
      const before = await this.read(tx);
      if (canonicalJson(before.mapping) === canonicalJson(mapping)) return before;
      const data = { version: before.version + 1, mapping, by: actorOf(caller) };
      await this.eventStore.record(tx, [{ type: 'accounts.set', stream: STREAM, data }]);
      return this.read(tx);
    });
  }
}
