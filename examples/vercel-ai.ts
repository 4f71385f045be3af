import { jsonSchema, tool, ToolLoopAgent, type ModelMessage } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { PAY_TOOL, type PayArguments } from 'outlay/client';
import { finish, job, pause, READ_PAGE, readPage, resume, TASK } from './job.ts';
import { nextStep } from './script.ts';

// Put a provider's model here.
const model = new MockLanguageModelV4({
  doGenerate: async ({ prompt }) => {
    const step = nextStep(
      prompt
        .flatMap((message) => (message.role === 'tool' ? message.content : []))
        .flatMap((part) => (part.type === 'tool-result' && 'value' in part.output ? [part.output.value] : []))
        .map((value) => (typeof value === 'string' ? value : JSON.stringify(value))),
    );
    return {
      content: [
        'text' in step
          ? { type: 'text', text: step.text }
          : { type: 'tool-call', toolCallId: step.id, toolName: step.name, input: JSON.stringify(step.args) },
      ],
      finishReason: { unified: 'text' in step ? 'stop' : 'tool-calls', raw: undefined },
      usage: {
        inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: 0, text: 0, reasoning: 0 },
      },
      warnings: [],
    };
  },
});

const held: string[] = [];
const agent = new ToolLoopAgent({
  model,
  telemetry: { isEnabled: false },
  tools: {
    read_page: tool({
      description: READ_PAGE.description,
      inputSchema: READ_PAGE.parameters,
      execute: readPage,
    }),
    pay: tool({
      description: PAY_TOOL.description,
      inputSchema: jsonSchema<PayArguments>(PAY_TOOL.parameters),
      execute: (args, { toolCallId }) => job.pay(args, toolCallId),
    }),
  },
  toolApproval: {
    // This proposes the payment, and pauses if Outlay holds it. `execute` then reads the same payment's outcome.
    pay: async (args, { toolCallId }) => {
      const answer = await job.pay(args, toolCallId);
      if (answer.status !== 'held') return undefined;
      held.push(answer.id);
      return 'user-approval';
    },
  },
});

const messages = (await resume<ModelMessage[]>()) ?? [{ role: 'user', content: TASK }];
for (;;) {
  const result = await agent.generate({ messages });
  const requests = result.content.filter((part) => part.type === 'tool-approval-request');
  if (requests.length === 0) {
    finish(result.text);
    break;
  }
  // This only lets the agent go on. Whether money moves is decided in Outlay.
  messages.push(...result.responseMessages, {
    role: 'tool',
    content: requests.map(({ approvalId }) => ({
      type: 'tool-approval-response',
      approvalId,
      approved: true,
    })),
  });
  await pause(messages, held.splice(0));
}
