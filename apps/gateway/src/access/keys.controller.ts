import { Body, Controller, Header, Param, Query } from '@nestjs/common';
import {
  ROUTES,
  type ApiKey,
  type BodyOf,
  type Caller,
  type NewApiKey,
  type Page,
  type QueryOf,
  type RevokedKey,
} from '#contracts';
import { Database, readClockMs } from '#eventing';
import { CallerOf, Route } from '#service';
import { readKeyRequest } from './key-request.js';
import { KeysService } from './keys.service.js';

@Controller()
export class KeysController {
  constructor(
    private readonly keys: KeysService,
    private readonly database: Database,
  ) {}

  @Route(ROUTES.keys.create)
  @Header('cache-control', 'no-store')
  async create(
    @Body() body: BodyOf<typeof ROUTES.keys.create>,
    @CallerOf() caller: Caller,
  ): Promise<NewApiKey> {
    return this.keys.create(readKeyRequest(body, await readClockMs(this.database)), caller);
  }

  @Route(ROUTES.keys.list)
  list(@Query() query: QueryOf<typeof ROUTES.keys.list>): Promise<Page<ApiKey>> {
    return this.keys.list(query);
  }

  @Route(ROUTES.keys.revoke)
  revoke(@Param('id') id: string, @CallerOf() caller: Caller): Promise<RevokedKey> {
    return this.keys.revoke(id, caller);
  }

  @Route(ROUTES.keys.expire)
  async expire(
    @Param('id') id: string,
    @Body() { expiresAt }: BodyOf<typeof ROUTES.keys.expire>,
    @CallerOf() caller: Caller,
  ): Promise<ApiKey> {
    const end = expiresAt ?? new Date(await readClockMs(this.database)).toISOString();
    return this.keys.expire(id, end, caller);
  }

  @Route(ROUTES.keys.me)
  me(@CallerOf() { madeKeys, ...caller }: Caller): Caller {
    return caller;
  }
}
