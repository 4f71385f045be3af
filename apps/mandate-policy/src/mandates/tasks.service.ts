import { Injectable } from '@nestjs/common';
import { actorOf, LIMITS, parseWith, TaskRequest, type Caller } from '#contracts';
import { Database, EventStore } from '#eventing';
import { chainOf, MAX_TERMS_BYTES, narrowingErrors, type MandateRecord } from '#spending';
import { Problem, StorageQuotaWorker, valid } from '#service';
import { newId } from '../ids.js';
import { InForceService } from './in-force.service.js';
import { MandateRepository } from './mandate.repository.js';

@Injectable()
export class TasksService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly mandates: MandateRepository,
    private readonly inForce: InForceService,
    private readonly quota: StorageQuotaWorker,
  ) {}

  async open(reference: string, body: unknown, caller: Caller): Promise<string> {
    const named = await this.mandates.require(reference, caller);
    const request = valid(parseWith(TaskRequest, body));
    if (Buffer.byteLength(JSON.stringify(request)) > MAX_TERMS_BYTES)
      throw Problem.tooLarge(`Terms may take ${MAX_TERMS_BYTES} bytes.`);
    const slowed = this.quota.refusalOf(caller.name);
    if (slowed) throw slowed;
    const { task, currency: _inherited, ...terms } = request;
    const { rootId } = named;
    return this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [rootId]);
      const { state, of } = await this.inForce.read(tx, [named]);
      const parent = of(named);
      assertNarrows(parent, request);
      const status = state.status(parent);
      if (status !== 'active')
        throw Problem.conflict(`The mandate is ${status}, so no task can be opened under it.`);
      const data = {
        mandateId: newId('task', state.nowMs),
        rootId,
        parentId: parent.id,
        task,
        terms,
        by: actorOf(caller),
      };
      const opened = await this.eventStore.record(tx, [{ type: 'task.opened', stream: rootId, data }]);
      for (const { message } of opened) this.quota.charge(caller.name, Buffer.byteLength(message));
      return data.mandateId;
    });
  }
}

function assertNarrows(parent: MandateRecord, request: TaskRequest): void {
  const errors = narrowingErrors(parent.terms, request);
  if (errors.length > 0) throw Problem.invalid(errors);
  if (chainOf(parent).length > LIMITS.taskDepth)
    throw Problem.conflict(`Tasks nest at most ${LIMITS.taskDepth} deep. Open this one under an ancestor.`);
}
