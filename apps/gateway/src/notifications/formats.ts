import { createHmac, randomBytes } from 'node:crypto';
import type { Notice } from './notice.js';

const SECRET_PREFIX = 'whsec_';
const SLACK_TEXT_CHARS = 2_900;

export interface Notification {
  readonly id: string;
  readonly notice: Notice;
  readonly occurredAt: Date;
  readonly link: string;
}

export interface Post {
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

export function newSigningSecret(): string {
  return SECRET_PREFIX + randomBytes(32).toString('base64');
}

/** Standard Webhooks: the signature covers the id, the time of this attempt and the body. */
export function asWebhook({ id, notice, occurredAt, link }: Notification, secret: string, now: Date): Post {
  const { type, title, message, facts } = notice;
  const body = JSON.stringify({ type, timestamp: occurredAt, data: { title, message, link, ...facts } });
  const timestamp = String(Math.floor(now.getTime() / 1_000));
  const signature = createHmac('sha256', Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64'))
    .update(`${id}.${timestamp}.${body}`)
    .digest('base64');
  return {
    headers: { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` },
    body,
  };
}

/** In Slack, angle brackets make links and mentions. */
const escapeForSlack = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

export function asSlackMessage({ notice: { title, message }, link }: Notification): Post {
  const text = `${title}\n${message}`.slice(0, SLACK_TEXT_CHARS).toWellFormed();
  const blocks = [
    { type: 'section', text: { type: 'plain_text', text, emoji: false } },
    { type: 'section', text: { type: 'mrkdwn', text: `<${escapeForSlack(link)}|Open in Outlay>` } },
  ];
  return { headers: {}, body: JSON.stringify({ text: escapeForSlack(title), blocks, unfurl_links: false }) };
}
