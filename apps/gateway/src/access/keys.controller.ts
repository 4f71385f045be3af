import { Controller, Header, Param, Query } from '@nestjs/common';
import { ApiKey, ApiKeyPage, Caller, Jwks, LIMITS, NewApiKey, ROLES, type Page, type Role } from '#contracts';
import { Keyring } from '#eventing';
import { CallerOf, JsonBody, Problem } from '#service';
import { ChoiceField, InstantField, PageQueryDto, TextField } from '../http/fields.js';
import { ADMIN, EVERYONE, Route } from '../http/route.js';
import { Keys } from './keys.js';

class NewKeyDto {
  @TextField({
    max: LIMITS.nameChars,
    description: 'For an agent, the `agent` of its mandates; for a person, their name.',
  })
  name!: string;

  @ChoiceField(ROLES)
  role!: Role;

  @InstantField({ optional: true })
  expiresAt?: string;
}

class ExpiryDto {
  @InstantField({ optional: true, description: 'Now by default.' })
  expiresAt?: string;
}

class KeyQueryDto extends PageQueryDto {
  @TextField({ optional: true })
  name?: string;

  @ChoiceField(ROLES, { optional: true })
  role?: Role;
}

@Controller()
export class KeysController {
  constructor(
    private readonly keys: Keys,
    private readonly keyring: Keyring,
  ) {}

  @Route({
    method: 'POST',
    path: '/v1/keys',
    roles: ADMIN,
    summary: 'Make a key',
    body: NewKeyDto,
    replies: { 201: NewApiKey },
  })
  @Header('cache-control', 'no-store')
  create(@JsonBody() body: NewKeyDto, @CallerOf() caller: Caller): Promise<NewApiKey> {
    if (Date.parse(body.expiresAt ?? '') <= Date.now())
      throw Problem.invalid([{ field: 'expiresAt', message: 'must be in the future' }]);
    return this.keys.create(body, caller);
  }

  @Route({
    method: 'GET',
    path: '/v1/keys',
    roles: ['admin', 'auditor'],
    summary: 'List keys',
    replies: { 200: ApiKeyPage },
  })
  list(@Query() query: KeyQueryDto): Promise<Page<ApiKey>> {
    return this.keys.list(query);
  }

  @Route({
    method: 'POST',
    path: '/v1/keys/:id/revoke',
    roles: ADMIN,
    summary: 'Revoke a key',
    description: 'Every replica refuses it within a second, along with the keys of tasks that it opened.',
    replies: { 200: ApiKey },
  })
  revoke(@Param('id') id: string, @CallerOf() caller: Caller): Promise<ApiKey> {
    return this.keys.revoke(id, caller);
  }

  @Route({
    method: 'POST',
    path: '/v1/keys/:id/expire',
    roles: ADMIN,
    summary: 'Set when a key expires',
    body: ExpiryDto,
    replies: { 200: ApiKey },
  })
  expire(@Param('id') id: string, @JsonBody() body: ExpiryDto, @CallerOf() caller: Caller): Promise<ApiKey> {
    return this.keys.expire(id, body.expiresAt ?? new Date().toISOString(), caller);
  }

  @Route({
    method: 'GET',
    path: '/v1/me',
    roles: EVERYONE,
    summary: 'Who this key is',
    replies: { 200: Caller },
  })
  me(@CallerOf() caller: Caller): Caller {
    return caller;
  }

  @Route({
    method: 'GET',
    path: '/.well-known/jwks.json',
    roles: 'public',
    summary: 'The keys that sign receipts',
    replies: { 200: Jwks },
  })
  receiptKeys(): Jwks {
    const keys = this.keyring.keys.filter(({ service }) => service === 'mandate-policy');
    return { keys: keys.map(({ kty, crv, x, kid }) => ({ kty, crv, x, kid, alg: 'EdDSA', use: 'sig' })) };
  }
}
