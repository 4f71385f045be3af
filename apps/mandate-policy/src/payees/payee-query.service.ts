import { Injectable } from '@nestjs/common';
import { MoreThan } from 'typeorm';
import type { Caller, DirectoryPayee, Page, QueryOf, ROUTES } from '#contracts';
import { Database } from '#eventing';
import { Paging, Problem } from '#service';
import type { FreeText } from '../payments/proposal-texts.js';
import { readMatches } from './matches.js';
import { readPayees } from '../directory/payee-rows.js';
import { shownVersionOf, statusOf, type PayeeState } from '../directory/payee-state.js';
import { viewOf } from './payee-view.js';
import { PayeeEntity } from './payee.entity.js';
import { narrowed, type Reach } from './reach.js';
import { ReachService } from './reach.service.js';
import { readStillPaying } from './still-paying.js';

type PayeeQuery = QueryOf<typeof ROUTES.payees.list>;

export const noSuchPayee = (): Problem =>
  Problem.notFound('There is no payee with this id. GET /v1/payees lists them.');

@Injectable()
export class PayeeQueryService {
  constructor(
    private readonly database: Database,
    private readonly reaches: ReachService,
  ) {}

  async get(id: string, caller: Caller): Promise<DirectoryPayee> {
    const reach = await this.reaches.of(caller);
    const found = (await readPayees(this.database, [id])).get(id);
    const state = found && narrowed(found, reach);
    if (!state) throw noSuchPayee();
    const view = viewOf(state, (await readMatches(this.database, [state], reach)).get(id));
    if (reach) return view;
    const stillPaying = view.changesAccount ? await readStillPaying(this.database, state) : undefined;
    const [text] = await this.database.query<{ content: string }>(
      'SELECT content FROM payee_texts WHERE payee_id = $1 AND version = $2',
      [id, shownVersionOf(state).version],
    );
    return { ...view, stillPaying, ...(JSON.parse(text?.content ?? '{}') as FreeText) };
  }

  async list(query: PayeeQuery, caller: Caller): Promise<Page<DirectoryPayee>> {
    const paging = new Paging(query, /^\P{Cc}+$/u);
    const reach = await this.reaches.of(caller);
    const states: PayeeState[] = [];
    // An agent's filters and cursor must go by what it sees, or they would tell it of the rest.
    for (let after = paging.after; states.length < paging.rowsToRead;) {
      const rows = await this.candidates(query, reach, after, paging.rowsToRead);
      const seen = rows.flatMap(({ state }) => narrowed(state, reach) ?? []);
      states.push(...seen.filter((state) => !reach || passes(state, query)));
      if (rows.length < paging.rowsToRead) break;
      after = rows.at(-1)?.id;
    }
    const { items, next } = paging.page(states.slice(0, paging.rowsToRead), ({ id }) => id);
    const matches = await readMatches(this.database, items, reach);
    return { items: items.map((state) => viewOf(state, matches.get(state.id))), next };
  }

  /** The columns describe the payee as people see it. Where an agent may see it otherwise, `passes` decides. */
  private candidates(
    { status, group, search }: PayeeQuery,
    reach: Reach | undefined,
    after: string | undefined,
    limit: number,
  ): Promise<PayeeEntity[]> {
    const builder = this.database.orm.createQueryBuilder(PayeeEntity, 'payee').orderBy('payee.id');
    const filter = (condition: string, parameters: object): unknown =>
      builder.andWhere(
        reach
          ? `(${condition} OR :agent = ANY(agents) OR (payee.status = 'pending' AND approved_groups <> '{}'))`
          : condition,
        parameters,
      );
    if (reach)
      builder.andWhere('(approved_groups && :groups OR payee.id = ANY(:ids) OR :agent = ANY(agents))', {
        groups: reach.groups,
        ids: reach.ids,
        agent: reach.caller.name,
      });
    if (status) filter('payee.status = :status', { status });
    if (group !== undefined) filter(':group = ANY(payee.groups || approved_groups)', { group });
    if (search)
      filter(`strpos(lower(payee.name || E'\\n' || (payee.id COLLATE "default")), lower(:search)) > 0`, {
        search,
      });
    if (after) builder.andWhere({ id: MoreThan(after) });
    return builder.limit(limit).getMany();
  }
}

function passes(state: PayeeState, { status, group, search = '' }: PayeeQuery): boolean {
  const { name, groups } = shownVersionOf(state);
  return (
    (!status || statusOf(state) === status) &&
    (group === undefined || [...groups, ...(state.inForce?.groups ?? [])].includes(group)) &&
    `${name}\n${state.id}`.toLowerCase().includes(search.toLowerCase())
  );
}
