import type { FastifyInstance, FastifyReply } from 'fastify';
import { z } from 'zod';
import { SIMULATED_ACCOUNT, type Order } from '../books/records.js';
import type { Context } from '../context.js';
import { parse, Refusal } from './errors.js';
import { approveOrder, liveOrder } from './orders.js';

const Query = z.object({ token: z.string() });
export const Approval = z.object({ as: z.enum(['self', 'other']).default('self') });

const escaped = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

function sendPage(reply: FastifyReply, title: string, content: string): FastifyReply {
  return reply
    .type('text/html; charset=utf-8')
    .header('content-security-policy', "default-src 'none'; style-src 'unsafe-inline'").send(`<!doctype html>
<html lang="en"><head><meta name="viewport" content="width=device-width"><title>${title} - PayPal simulator</title>
<style>body{font:1rem/1.5 system-ui;max-width:32rem;margin:3rem auto;padding:0 1rem}
button{font:inherit;padding:.5rem 1rem;margin:.25rem 0}</style></head>
<body><main><p>PayPal simulator. No real money moves here.</p><h1>${title}</h1>${content}</main></body></html>`);
}

function showOrder(reply: FastifyReply, order: Order): FastifyReply {
  const summary = `<p><strong>${escaped(`${order.amount} ${order.currency}`)}</strong> to ${escaped(order.receiver)}</p>
<p>${escaped(order.description ?? '')}</p>`;
  if (order.payer !== undefined)
    return sendPage(reply, 'Approved', `${summary}<p>You can close this page.</p>`);
  const form = `<form method="post"><button name="as" value="self">Pay as ${SIMULATED_ACCOUNT.email}</button>
<button name="as" value="other">Pay from another account</button></form>`;
  return sendPage(reply, 'Approve this payment', summary + form);
}

/** What the payer sees behind an order's approval link. */
export function approvalPageRoutes(app: FastifyInstance, context: Context): void {
  app.route({
    method: ['GET', 'POST'],
    url: '/checkoutnow',
    handler: ({ method, query, body }, reply) => {
      const { token } = parse(Query, query);
      if (method !== 'POST') return showOrder(reply, liveOrder(context.books, token));
      const order = approveOrder(context, token, parse(Approval, body).as);
      if (order.returnUrl === undefined) return showOrder(reply, order);
      const target = new URL(order.returnUrl);
      target.searchParams.set('token', order.id);
      return reply.redirect(target.href, 303);
    },
    errorHandler: (error, _request, reply) => {
      const status = error instanceof Refusal ? error.status : 400;
      const cause =
        status === 422 ? 'An account cannot pay itself.' : 'This order has expired or never existed.';
      void sendPage(reply.code(status), 'Cannot be approved', `<p>${cause}</p>`);
    },
  });
}
