import { Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import type { Caller, Issuer, Page } from '#contracts';
import { CallerOf, JsonBody } from '#service';
import { Issuers } from './issuers.js';

@Controller('v1/issuers')
export class IssuersController {
  constructor(private readonly issuers: Issuers) {}

  @Get()
  async list(): Promise<Page<Issuer>> {
    return { items: await this.issuers.list(), next: null };
  }

  @Post()
  add(@JsonBody() body: { name: string; publicKey: unknown }, @CallerOf() caller: Caller): Promise<Issuer> {
    return this.issuers.add(body.name, body.publicKey, caller);
  }

  @Post(':id/retire')
  @HttpCode(200)
  retire(@Param('id') id: string, @CallerOf() caller: Caller): Promise<Issuer> {
    return this.issuers.retire(id, caller);
  }
}
