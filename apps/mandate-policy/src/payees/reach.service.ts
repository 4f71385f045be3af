import { Injectable } from '@nestjs/common';
import type { Caller } from '#contracts';
import { Database, readClockMs } from '#eventing';
import { MandateRepository } from '../mandates/mandate.repository.js';
import { readPayees } from '../directory/payee-rows.js';
import type { Reach } from './reach.js';

@Injectable()
export class ReachService {
  constructor(
    private readonly database: Database,
    private readonly mandates: MandateRepository,
  ) {}

  /** Undefined for people, who see the whole directory. */
  async of(caller: Caller): Promise<Reach | undefined> {
    const { role, name, taskId } = caller;
    if (role !== 'agent') return undefined;
    const task = taskId === undefined ? undefined : (await this.mandates.find([taskId])).get(taskId);
    const rows = await this.database.query<{ name: string; until: string }>(
      `SELECT DISTINCT json_array_elements_text(terms->'payeeGroups') AS name, terms->>'validUntil' AS until FROM mandates
       WHERE agent = $1 AND task IS NULL AND status IN ('active', 'paused') AND ($2::text IS NULL OR root_id = $2) ORDER BY 1`,
      [name, task?.rootId],
    );
    const nowMs = await readClockMs(this.database);
    const hasEnded = (validUntil: string | undefined): boolean => Date.parse(validUntil ?? '') < nowMs;
    const groups = [
      ...new Set(
        rows
          .filter(({ until }) => !hasEnded(until) && !hasEnded(task?.terms.validUntil))
          .map((row) => row.name),
      ),
    ];
    if (taskId === undefined) return { caller, groups, knownGroups: groups, ids: [] };
    const { payeeGroups = [], payeeIds = [], payees = [] } = task?.terms ?? {};
    const named = [...payeeIds, ...payees.map(({ id }) => id)];
    const ids = [...(await readPayees(this.database, named)).values()]
      .filter(({ inForce }) => inForce?.groups.some((each) => groups.includes(each)))
      .map(({ id }) => id);
    return {
      caller,
      groups: payeeGroups.filter((each) => groups.includes(each)),
      knownGroups: groups,
      ids,
      listed: { rootId: task?.rootId ?? '', ids: named },
    };
  }
}
