import { Inject, Injectable } from '@nestjs/common';
import { actorOf, LIMITS, parseWith, TaskRequest, type Caller, type Terms } from '#contracts';
import { Database, Journal } from '#eventing';
import { mandateIdOf, MAX_TERMS_BYTES, narrowingErrors } from '#mandate-rules';
import { Problem, SETTINGS, valid } from '#service';
import { newId } from '../ids.js';
import { Issuers } from '../issuers/issuers.js';
import type { PolicySettings } from '../settings.js';
import { chainOf, Directory, type Entry } from './directory.js';
import { Standing } from './standing.js';

/** Brings mandates and tasks into being. */
@Injectable()
export class Registrar {
  constructor(
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly directory: Directory,
    private readonly issuers: Issuers,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {}

  /** Terms that were registered before give the same mandate, just as it stands. */
  async register(body: unknown, caller: Caller): Promise<{ id: string; created: boolean }> {
    const signed = await this.issuers.signedTermsIn(body);
    const id = mandateIdOf(signed, this.settings.deployment);
    const amended = await this.amendedBy(signed.terms);
    const rootId = amended?.rootId ?? id;
    return this.database.transaction(async (tx) => {
      await this.journal.lock(tx, [rootId]);
      if ((await tx.query('SELECT FROM mandates WHERE id = $1', [id])).length > 0)
        return { id, created: false };
      if (amended) assertAmendable(amended, await Standing.read(tx, [amended]));
      const data = { mandateId: id, rootId, ...signed, by: actorOf(caller) };
      await this.journal.record(tx, [{ type: 'outlay.mandate.registered.v1', stream: rootId, data }]);
      return { id, created: true };
    });
  }

  private async amendedBy({ supersedes, agent, currency }: Terms): Promise<Entry | undefined> {
    if (supersedes === undefined) return undefined;
    const amended = (await this.directory.find([supersedes])).get(supersedes);
    const refuse = (field: string, message: string): Problem => Problem.invalid([{ field, message }]);
    if (!amended || amended.parent)
      throw refuse('supersedes', 'must be the id of a registered mandate, and not of a task');
    if (agent !== amended.terms.agent) throw refuse('agent', 'must stay the same in an amendment');
    if (currency !== amended.terms.currency)
      throw refuse('currency', 'must stay the same in an amendment, which keeps what was used');
    return amended;
  }

  async openTask(parentId: string, body: unknown, caller: Caller): Promise<string> {
    const parent = await this.directory.require(parentId, caller);
    const request = valid(parseWith(TaskRequest, body));
    if (Buffer.byteLength(JSON.stringify(request)) > MAX_TERMS_BYTES)
      throw Problem.tooLarge(`Terms may take ${MAX_TERMS_BYTES} bytes.`);
    const errors = narrowingErrors(parent.terms, request);
    if (errors.length > 0) throw Problem.invalid(errors);
    if (chainOf(parent).length > LIMITS.taskDepth) {
      throw Problem.conflict(`Tasks nest at most ${LIMITS.taskDepth} deep. Open this one under an ancestor.`);
    }
    const { task, currency: _inherited, ...terms } = request;
    const { rootId } = parent;
    return this.database.transaction(async (tx) => {
      await this.journal.lock(tx, [rootId]);
      const status = (await Standing.read(tx, [parent])).status(parent);
      if (status !== 'active')
        throw Problem.conflict(`The mandate is ${status}, so no task can be opened under it.`);
      const data = {
        mandateId: newId('task', Date.now()),
        rootId,
        parentId,
        task,
        terms,
        by: actorOf(caller),
      };
      await this.journal.record(tx, [{ type: 'outlay.task.opened.v1', stream: rootId, data }]);
      return data.mandateId;
    });
  }
}

function assertAmendable(amended: Entry, standing: Standing): void {
  const status = standing.status(amended);
  if (status === 'revoked')
    throw Problem.conflict('supersedes names a revoked mandate, and revoking is final. Issue a new mandate.');
  if (status === 'superseded')
    throw Problem.conflict(
      `supersedes names a mandate that was amended already. Amend ${standing.supersededBy(amended)}.`,
    );
}
