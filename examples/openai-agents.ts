import { Agent, run, RunState, setTracingDisabled, tool } from '@openai/agents';
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing';
import { PAY_TOOL, type PayArguments } from 'outlay/client';
import { finish, job, pause, READ_PAGE, readPage, resume, TASK } from './job.ts';
import { nextStep } from './script.ts';

// Otherwise the SDK sends every run to OpenAI.
setTracingDisabled(true);

// Put a model's name here.
const respond = modelResponder(({ request: { input } }) => {
  const step = nextStep(
    (typeof input === 'string' ? [] : input)
      .filter((item) => item.type === 'function_call_result')
      .map(({ output }) => (output as { text: string }).text),
  );
  return [
    'text' in step ? assistantMessage(step.text) : functionCall(step.name, step.args, { callId: step.id }),
  ];
});
const model = new ScriptedModel([respond, respond, respond]);

const held: string[] = [];
const pay = tool({
  ...PAY_TOOL,
  // This proposes the payment, and pauses if Outlay holds it. `execute` then reads the same payment's outcome.
  needsApproval: async (_context, args, callId = '') => {
    const answer = await job.pay(args as PayArguments, callId);
    if (answer.status === 'held') held.push(answer.id);
    return answer.status === 'held';
  },
  execute: (args, _context, details) => job.pay(args as PayArguments, details?.toolCall?.callId ?? ''),
});
const agent = new Agent({ name: 'Buyer', model, tools: [tool({ ...READ_PAGE, execute: readPage }), pay] });

const saved = await resume<string>();
let result = await run(agent, saved ? await RunState.fromString(agent, saved) : TASK);
while (result.interruptions.length > 0) {
  // This only lets the agent go on. Whether money moves is decided in Outlay.
  for (const interruption of result.interruptions) result.state.approve(interruption);
  await pause(result.state.toString(), held.splice(0));
  result = await run(agent, result.state);
}
finish(result.finalOutput);
