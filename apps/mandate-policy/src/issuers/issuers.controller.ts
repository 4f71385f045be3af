import { Body, Controller, Param } from '@nestjs/common';
import { ROUTES, type BodyOf, type Caller, type Issuer, type Page } from '#contracts';
import { CallerOf, Route } from '#service';
import { IssuersService } from './issuers.service.js';

@Controller()
export class IssuersController {
  constructor(private readonly issuers: IssuersService) {}

  @Route(ROUTES.issuers.list)
  async list(): Promise<Page<Issuer>> {
    return { items: await this.issuers.list(), next: null };
  }

  @Route(ROUTES.issuers.add)
  add(
    @Body() { name, publicKey }: BodyOf<typeof ROUTES.issuers.add>,
    @CallerOf() caller: Caller,
  ): Promise<Issuer> {
    return this.issuers.add(name, publicKey, caller);
  }

  @Route(ROUTES.issuers.retire)
  retire(@Param('id') id: string, @CallerOf() caller: Caller): Promise<Issuer> {
    return this.issuers.retire(id, caller);
  }
}
