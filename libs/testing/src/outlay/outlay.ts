import { randomBytes } from 'node:crypto';
import type { Mandate, Role } from '#contracts';
import { Api, type AnswerCheck } from '../api.js';
import type { Ran } from '../child.js';
import { natively } from '../natively.js';
import type * as Checks from '../openapi-check.js';
import { queryOnce, type ScratchDatabase } from '../servers/databases.js';
import { Agent, officeTerms } from './agent.js';
import { runOutlay, type Settings } from './command.js';

export interface Access {
  readonly url: string;
  readonly adminKey: string;
  readonly ledgerKey: string;
  readonly simulatorUrl: string;
}

export interface Transfer {
  readonly id: string;
  readonly amount: string;
  readonly currency: string;
  readonly receiver: string;
}

/** Compiling the schemas is slow, so a worker keeps them from one spec to the next. */
export async function answerCheckOf(url: string): Promise<AnswerCheck> {
  const document = (await new Api(url).get('/openapi.json')).bytes.toString();
  return (await natively<typeof Checks>('openapi-check.js')).openApiCheck(document);
}

/** A running deployment, however it was started. */
export abstract class Outlay {
  /** Every answer through it is checked against the OpenAPI document, unless the deployment changes release. */
  readonly admin: Api;
  readonly simulator: Api;

  constructor(
    readonly access: Access,
    check: AnswerCheck | undefined,
    /** A scratch folder that is removed with the deployment. */
    readonly folder: string,
    readonly database: ScratchDatabase | undefined,
  ) {
    this.admin = new Api(access.url, access.adminKey, check);
    this.simulator = new Api(access.simulatorUrl);
  }

  /** `kill -9` of every process, then a start on the same data and addresses. */
  abstract crashAndRestart(): Promise<void>;
  /** What the processes have printed. */
  abstract logs(): string;
  abstract stop(): Promise<void>;

  async keyFor(role: Role, name = `${role}-${randomBytes(4).toString('hex')}`): Promise<Api> {
    return this.admin.withKey(
      (await this.admin.must<{ key: string }>('POST', '/v1/keys', { name, role })).key,
    );
  }

  /** A new agent with a mandate of its own: `officeTerms` with these changes. */
  async newAgent(changes: object = {}): Promise<Agent> {
    const name = `agent-${randomBytes(4).toString('hex')}`;
    const mandate = await this.admin.must<Mandate>('POST', '/v1/mandates', officeTerms(name, changes));
    return new Agent(await this.keyFor('agent', name), mandate);
  }

  async transfersTo(receiver: string | undefined): Promise<Transfer[]> {
    const transfers = await this.simulator.must<Transfer[]>('GET', '/_sim/transfers');
    return transfers.filter((transfer) => transfer.receiver === receiver);
  }

  /** Runs a command that calls the gateway, as the admin. */
  run(...args: string[]): Promise<Ran> {
    return this.command(args, { OUTLAY_URL: this.access.url, OUTLAY_KEY: this.access.adminKey });
  }

  /** As superuser; name tables with their schema, such as `mandate_policy.payments`. */
  sql<Row>(text: string, parameters?: unknown[]): Promise<Row[]> {
    if (!this.database) throw new Error('PGlite cannot be reached from outside its process');
    return queryOnce(this.database.url, text, parameters);
  }

  protected command(args: readonly string[], settings: Settings): Promise<Ran> {
    return runOutlay(args, settings);
  }
}
