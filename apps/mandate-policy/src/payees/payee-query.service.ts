import { Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import type { Caller, DirectoryPayee, Page, QueryOf, ROUTES } from '#contracts';
import { Database } from '#eventing';
import { Paging, Problem } from '#service';
import { readPayees } from '../directory/payee-rows.js';
import { shownVersionOf, viewOf, type PayeeState } from '../directory/payee-state.js';
import { MandateRepository } from '../mandates/mandate.repository.js';
import type { FreeText } from '../payments/proposal-texts.js';
import { PayeeEntity } from './payee.entity.js';

export const noSuchPayee = (): Problem =>
  Problem.notFound('There is no payee with this id. GET /v1/payees lists them.');

/** The part of the directory that an agent may pay. */
interface Reach {
  readonly agent: string;
  readonly groups: readonly string[];
  readonly ids: readonly string[];
}

/** An agent sees the approved version if it may pay it, and a request only if that is its own. */
function narrowed(state: PayeeState, reach: Reach | undefined): PayeeState | undefined {
  if (!reach) return state;
  const { id, inForce, latest } = state;
  const mayPay =
    inForce && (reach.ids.includes(id) || inForce.groups.some((group) => reach.groups.includes(group)));
  if (latest.askedBy.role === 'agent' && latest.askedBy.name === reach.agent)
    return mayPay ? state : { ...state, inForce: null };
  return mayPay ? { ...state, latest: inForce, isOpen: false } : undefined;
}

@Injectable()
export class PayeeQueryService {
  constructor(
    private readonly database: Database,
    private readonly mandates: MandateRepository,
  ) {}

  /** An agent that has just asked for what is there already may see that: it sent every detail itself. */
  async get(id: string, caller: Caller, { hasAsked = false } = {}): Promise<DirectoryPayee> {
    const found = (await readPayees(this.database, [id])).get(id);
    const seen = found && narrowed(found, await this.reachOf(caller));
    const state =
      hasAsked && found && seen?.isOpen !== found.isOpen
        ? { ...found, inForce: found.isOpen ? (seen?.inForce ?? null) : found.inForce }
        : seen;
    if (!state) throw noSuchPayee();
    if (caller.role === 'agent') return viewOf(state);
    const [text] = await this.database.query<{ content: string }>(
      'SELECT content FROM payee_texts WHERE payee_id = $1 AND version = $2',
      [id, shownVersionOf(state).version],
    );
    return { ...viewOf(state), ...(JSON.parse(text?.content ?? '{}') as FreeText) };
  }

  async list(query: QueryOf<typeof ROUTES.payees.list>, caller: Caller): Promise<Page<DirectoryPayee>> {
    const { status, group, search } = query;
    const paging = new Paging(query, /^\P{Cc}+$/u);
    const reach = await this.reachOf(caller);
    const builder = this.database.orm.createQueryBuilder(PayeeEntity, 'payee').orderBy('payee.id');
    if (reach)
      builder.andWhere(
        '(approved_groups && :groups OR payee.id = ANY(:ids) OR asking_agent = :agent)',
        reach,
      );
    if (status) builder.andWhere({ status });
    if (group !== undefined) builder.andWhere(':group = ANY(payee.groups || approved_groups)', { group });
    if (search)
      builder.andWhere(
        `strpos(lower(payee.name || E'\\n' || (payee.id COLLATE "default")), lower(:search)) > 0`,
        { search },
      );
    if (paging.after) builder.andWhere({ id: MoreThan(paging.after) });
    const { items, next } = paging.page(await builder.limit(paging.rowsToRead).getMany(), ({ id }) => id);
    return { items: items.flatMap(({ state }) => narrowed(state, reach) ?? []).map(viewOf), next };
  }

  private async reachOf({ role, name, taskId }: Caller): Promise<Reach | undefined> {
    if (role !== 'agent') return undefined;
    if (taskId !== undefined) {
      const {
        payeeGroups = [],
        payeeIds = [],
        payees = [],
      } = (await this.mandates.find([taskId])).get(taskId)?.terms ?? {};
      const ofAgent = await this.reachOf({ id: '', role, name });
      const known = await readPayees(this.database, [...payeeIds, ...payees.map(({ id }) => id)]);
      const ids = [...known.values()]
        .filter(({ inForce }) => inForce?.groups.some((each) => ofAgent?.groups.includes(each)))
        .map(({ id }) => id);
      return { agent: name, groups: payeeGroups.filter((each) => ofAgent?.groups.includes(each)), ids };
    }
    const rows = await this.database.query<{ name: string }>(
      `SELECT DISTINCT json_array_elements_text(terms->'payeeGroups') AS name FROM mandates
       WHERE agent = $1 AND task IS NULL AND status IN ('active', 'paused')`,
      [name],
    );
    return { agent: name, groups: rows.map((row) => row.name), ids: [] };
  }
}
