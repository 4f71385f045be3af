import { AIMessage, ToolMessage } from '@langchain/core/messages';
import { tool, type ToolRuntime } from '@langchain/core/tools';
import {
  Command,
  INTERRUPT,
  interrupt,
  isInterrupted,
  MemorySaver,
  MessagesAnnotation,
  START,
  StateGraph,
} from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { PAY_TOOL, type PayArguments } from 'outlay/client';
import { finish, job, pause, READ_PAGE, readPage, resume, TASK } from './job.ts';
import { nextStep } from './script.ts';

// Any of these would send every run to LangSmith.
for (const name of ['LANGSMITH_TRACING', 'LANGSMITH_TRACING_V2', 'LANGCHAIN_TRACING', 'LANGCHAIN_TRACING_V2'])
  delete process.env[name];

const tools = [
  tool(readPage, { name: READ_PAGE.name, description: READ_PAGE.description, schema: READ_PAGE.parameters }),
  tool(
    // On resuming, this runs again from its start, and reads the same payment's outcome.
    async (args, { toolCallId }: ToolRuntime) => {
      const answer = await job.pay(args as PayArguments, toolCallId);
      // `interrupt` returns at once for each time that another call of this step has resumed.
      while (answer.status === 'held') interrupt(answer.id);
      return JSON.stringify(answer);
    },
    { name: PAY_TOOL.name, description: PAY_TOOL.description, schema: PAY_TOOL.parameters },
  ),
];

// Call a chat model here, with `bindTools(tools)`.
function model({ messages }: typeof MessagesAnnotation.State): typeof MessagesAnnotation.Update {
  const step = nextStep(
    messages.filter((message) => ToolMessage.isInstance(message)).map(({ text }) => text),
  );
  return { messages: [new AIMessage('text' in step ? step.text : { content: '', tool_calls: [step] })] };
}

// A checkpointer on your database would need no saving.
const saved = await resume<Pick<MemorySaver, 'storage' | 'writes'>>();
const checkpointer = Object.assign(new MemorySaver(), saved);
const graph = new StateGraph(MessagesAnnotation)
  .addNode('model', model)
  .addNode('tools', new ToolNode(tools))
  .addEdge(START, 'model')
  .addConditionalEdges('model', toolsCondition)
  .addEdge('tools', 'model')
  .compile({ checkpointer });

const thread = { configurable: { thread_id: 'job' } };
// This only lets the agent go on. Whether money moves is decided in Outlay.
const goOn = (): Promise<typeof MessagesAnnotation.State> =>
  graph.invoke(new Command({ resume: true }), thread);
let result = await (saved ? goOn() : graph.invoke({ messages: [TASK] }, thread));
while (isInterrupted<string>(result)) {
  const { storage, writes } = checkpointer;
  await pause(
    { storage, writes },
    result[INTERRUPT].flatMap(({ value }) => value ?? []),
  );
  result = await goOn();
}
finish(result.messages.at(-1)?.text);
