import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { API } from '#api';
import { LIMITS, MandatePage, OpenedTask, parseWith, TaskRequest, type Caller } from '#contracts';
import { valid } from '#service';
import { TasksService } from '../tasks/tasks.service.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { briefMandate, BriefMandate } from './brief-views.js';
import { Name, READS, RECORDS, shortened, tool, uncheckedTool, type Tool } from './tool.js';

const TaskParent = z.object({ mandateId: Name.describe('The mandate or task to open it under.') });
const LIST = { name: 'list_mandates', title: 'List my mandates', annotations: READS };
const USE_AS_SPELLED = 'Call it before you pay, and use its values exactly as they are spelled.';

@Injectable()
export class MandateTools {
  constructor(
    private readonly tasks: TasksService,
    private readonly upstreams: UpstreamsService,
  ) {}

  readonly tools: readonly Tool[] = [
    {
      ...tool(
        {
          ...LIST,
          description: `Lists your mandates that are in force, with their caps and what remains. ${USE_AS_SPELLED}`,
        },
        z.strictObject({}),
        z.object({ items: z.array(BriefMandate) }),
        (_args, caller) => this.inForce(caller),
      ),
      whole: tool(
        {
          ...LIST,
          description:
            'Lists your mandates and tasks, each with its id, status, payees, audiences, intents, caps and what remains of its budget. ' +
            `A task's figures count its own payments only; its parent may have less left. ${USE_AS_SPELLED}`,
        },
        z.strictObject({
          cursor: z.string().max(1_000).optional().describe('The `next` of the page before.'),
        }),
        MandatePage,
        ({ cursor = '' }, caller) =>
          this.upstreams.askPolicy(API.mandates.list({ query: { cursor } }), { caller }),
      ),
    },
    shortened(
      uncheckedTool(
        {
          name: 'open_task',
          title: 'Open a task',
          description:
            'Opens a task: a narrower mandate for one job, with a key that works for that task only. Terms can only narrow, and ' +
            'those you omit are inherited. What it spends also counts against its parent, so it never adds budget. ' +
            'The key is a secret: give it only to whatever will do the job.',
          annotations: RECORDS,
        },
        TaskRequest.extend(TaskParent.shape),
        OpenedTask,
        ({ mandateId, ...request }, { caller }) =>
          this.tasks.open(valid(parseWith(TaskParent, { mandateId })).mandateId, request, caller),
      ),
      BriefMandate.extend({ key: z.string() }),
      (task) => ({ ...briefMandate(task), key: task.key }),
    ),
  ];

  private async inForce(caller: Caller): Promise<object> {
    const kind = caller.taskId === undefined ? 'root' : undefined;
    const pages = await Promise.all(
      (['active', 'paused'] as const).map((status) =>
        this.upstreams.askPolicy(API.mandates.list({ query: { kind, status, limit: LIMITS.pageItems } }), {
          caller,
        }),
      ),
    );
    const live = pages
      .flatMap(({ items }) => items)
      .filter(({ validUntil }) => Date.parse(validUntil) >= Date.now());
    return { items: live.map(briefMandate) };
  }
}
