import { Controller, Header, Param, Query } from '@nestjs/common';
import {
  Delivery,
  DELIVERY_STATUSES,
  DeliveryPage,
  NewReceiver,
  parseWith,
  Receiver,
  ReceiverList,
  ReceiverRequest,
  type Caller,
  type Page,
} from '#contracts';
import { CallerOf, JsonBody, valid } from '#service';
import { ChoiceField, PageQueryDto, TextField } from '../http/fields.js';
import { ADMIN, Route } from '../http/route.js';
import { Deliveries } from './deliveries.js';
import { Receivers } from './receivers.js';

class DeliveryQueryDto extends PageQueryDto {
  @TextField({ optional: true })
  receiverId?: string;

  @ChoiceField(DELIVERY_STATUSES, { optional: true })
  status?: string;
}

const READ = { method: 'GET', roles: ['admin', 'auditor'] } as const;
const CHANGE = { method: 'POST', roles: ADMIN } as const;

@Controller()
export class NotificationsController {
  constructor(
    private readonly receivers: Receivers,
    private readonly deliveries: Deliveries,
  ) {}

  @Route({
    ...CHANGE,
    path: '/v1/notifications/receivers',
    summary: 'Register a URL to notify',
    description: 'It hears of what happens from now on.',
    body: ReceiverRequest,
    replies: { 201: NewReceiver },
  })
  @Header('cache-control', 'no-store')
  register(@JsonBody() body: unknown, @CallerOf() caller: Caller): Promise<NewReceiver> {
    return this.receivers.register(valid(parseWith(ReceiverRequest, body)), caller);
  }

  @Route({
    ...READ,
    path: '/v1/notifications/receivers',
    summary: 'List receivers',
    replies: { 200: ReceiverList },
  })
  list(): Promise<ReceiverList> {
    return this.receivers.list();
  }

  @Route({
    ...CHANGE,
    path: '/v1/notifications/receivers/:id/remove',
    summary: 'Remove a receiver, with its secrets and deliveries',
    replies: { 200: Receiver },
  })
  remove(@Param('id') id: string, @CallerOf() caller: Caller): Promise<Receiver> {
    return this.receivers.remove(id, caller);
  }

  @Route({
    ...CHANGE,
    path: '/v1/notifications/receivers/:id/test',
    summary: 'Queue a test notification',
    replies: { 202: Delivery },
  })
  test(@Param('id') id: string): Promise<Delivery | undefined> {
    return this.receivers.test(id);
  }

  @Route({
    ...READ,
    path: '/v1/notifications/deliveries',
    summary: 'List the deliveries of the last seven days, newest first',
    replies: { 200: DeliveryPage },
  })
  listDeliveries(@Query() query: DeliveryQueryDto): Promise<Page<Delivery>> {
    return this.deliveries.list(query);
  }
}
