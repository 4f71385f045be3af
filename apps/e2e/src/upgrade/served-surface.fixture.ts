import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SERVICES } from '#contracts';
import { breaksIn } from '#testing';
import { get } from './subject.fixture.js';

async function toolsAt(path, { url, key }) {
  const client = new Client({ name: 'upgrade', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url + path), { requestInit }));
  return (await client.listTools().finally(() => client.close())).tools;
}

async function metricsOf(replica) {
  const declared = (await replica.metrics()).match(/(?<=^# TYPE ).*/gm);
  return declared.map((nameAndType) => `${replica.part}: ${nameAndType}`);
}

/** What a running deployment offers to programs and dashboards. `callers` are keys of different roles, and each lists its tools at every one of `mcpPaths`. */
export async function servedSurface(outlay, callers, mcpPaths) {
  return {
    openApi: await get(outlay, '/openapi.json'),
    tools: await Promise.all(mcpPaths.flatMap((path) => callers.map((caller) => toolsAt(path, caller)))),
    metrics: (await Promise.all(SERVICES.map((service) => metricsOf(outlay.replica(service))))).flat(),
  };
}

/** Schemas now say these in the words that every model's API takes. The gateway accepts and answers what it did. */
const REWORDED = [
  /\/propertyNames was \{"type":"string"\}, is missing$/,
  /^\/tools\/(pay|check_payment)\/inputSchema\/properties\/metadata\/(type was "object", is "string"|additionalProperties was .*, is missing)$/,
  /^\/tools\/drift_\w+\/inputSchema\S* now demands no other fields$/,
];

export function breaksInTools(before, after) {
  // `breaksIn` knows an added choice as a `const`, which Gemini lacks.
  const asConst = (choice) => (choice.enum?.length === 1 ? { const: choice.enum[0] } : choice);
  const tools = JSON.parse(JSON.stringify(after), (key, value) =>
    key === 'anyOf' ? value.map(asConst) : value,
  );
  return breaksIn({ tools: before }, { tools }).filter((line) => !REWORDED.some((each) => each.test(line)));
}
