import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SERVICES } from '#contracts';
import { get } from './subject.fixture.js';

const OURS = `NOT IN ('pg_catalog', 'information_schema')`;
const DATABASE_OBJECTS = `
  SELECT format('%s.%s.%s %s', table_schema, table_name, column_name, udt_name) AS name
  FROM information_schema.columns WHERE table_schema ${OURS}
  UNION ALL
  SELECT format('%s returns %s', oid::regprocedure, pg_get_function_result(oid))
  FROM pg_proc WHERE pronamespace::regnamespace::text ${OURS}`;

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

/** What a running deployment offers to programs, dashboards and SQL. `callers` are keys of different roles. */
export async function servedSurface(outlay, callers) {
  return {
    openApi: await get(outlay, '/openapi.json'),
    tools: await Promise.all(callers.map(toolsFor)),
    metrics: (await Promise.all(SERVICES.map((service) => metricsOf(outlay.replica(service))))).flat(),
    database: (await outlay.sql(DATABASE_OBJECTS)).map(({ name }) => name),
  };
}
