import { Injectable } from '@nestjs/common';
import { API } from '#api';
import type { Caller, Mandate, OpenedTask, TaskRequest } from '#contracts';
import { KeysService } from '../access/keys.service.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

@Injectable()
export class TasksService {
  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly keys: KeysService,
  ) {}

  /** A crash between the two steps leaves a task without a key of its own, which can spend nothing extra. */
  async open(mandateId: string, body: unknown, caller: Caller): Promise<OpenedTask> {
    const { path } = API.mandates.openTask({ id: mandateId, body: body as TaskRequest });
    const task = await this.upstreams.call<Mandate>('mandate-policy', { method: 'POST', path, caller, body });
    const { key, id: keyId } = await this.keys.create(
      { name: task.agent, role: 'agent', taskId: task.id },
      caller,
    );
    return { ...task, key, keyId };
  }
}
