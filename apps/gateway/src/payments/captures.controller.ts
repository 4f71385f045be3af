import { Controller, Param } from '@nestjs/common';
import { ROUTES, type Caller, type Capture } from '#contracts';
import { CallerOf, Route } from '#service';
import { CapturesService } from './captures.service.js';

@Controller()
export class CapturesController {
  constructor(private readonly captures: CapturesService) {}

  @Route(ROUTES.payments.capture)
  read(@Param('id') id: string, @CallerOf() caller: Caller): Promise<Capture> {
    return this.captures.read(id, caller);
  }
}
