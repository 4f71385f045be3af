import { Body, Controller, Header, Param, Query } from '@nestjs/common';
import {
  ROUTES,
  type Caller,
  type Delivery,
  type NewReceiver,
  type Page,
  type QueryOf,
  type Receiver,
  type ReceiverList,
  type ReceiverRequest,
} from '#contracts';
import { CallerOf, Route } from '#service';
import { DeliveriesRepository } from './deliveries.repository.js';
import { ReceiversService } from './receivers.service.js';

@Controller()
export class NotificationsController {
  constructor(
    private readonly receivers: ReceiversService,
    private readonly deliveries: DeliveriesRepository,
  ) {}

  @Route(ROUTES.notifications.register)
  @Header('cache-control', 'no-store')
  register(@Body() body: ReceiverRequest, @CallerOf() caller: Caller): Promise<NewReceiver> {
    return this.receivers.register(body, caller);
  }

  @Route(ROUTES.notifications.list)
  list(): Promise<ReceiverList> {
    return this.receivers.list();
  }

  @Route(ROUTES.notifications.remove)
  remove(@Param('id') id: string, @CallerOf() caller: Caller): Promise<Receiver> {
    return this.receivers.remove(id, caller);
  }

  @Route(ROUTES.notifications.test)
  test(@Param('id') id: string): Promise<Delivery | undefined> {
    return this.receivers.test(id);
  }

  @Route(ROUTES.notifications.listDeliveries)
  listDeliveries(
    @Query() query: QueryOf<typeof ROUTES.notifications.listDeliveries>,
  ): Promise<Page<Delivery>> {
    return this.deliveries.list(query);
  }
}
