import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SERVICES } from '#contracts';
import { get } from './subject.fixture.js';

async function toolsFor({ url, key }) {
  const client = new Client({ name: 'upgrade', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  return (await client.listTools().finally(() => client.close())).tools;
}

async function metricsOf(replica) {
  const declared = (await replica.metrics()).match(/(?<=^# TYPE ).*/gm);
  return declared.map((nameAndType) => `${replica.part}: ${nameAndType}`);
}

/** What a running deployment offers to programs and dashboards. `callers` are keys of different roles. */
export async function servedSurface(outlay, callers) {
  return {
    openApi: await get(outlay, '/openapi.json'),
    tools: await Promise.all(callers.map(toolsFor)),
    metrics: (await Promise.all(SERVICES.map((service) => metricsOf(outlay.replica(service))))).flat(),
  };
}
