import { listIn } from '#settings';

const HOST_AND_PORT = /^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i;

function hostAndPortOf({ hostname, port, protocol }: URL): string {
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

/** A host without a port means 443, so plain HTTP must be asked for by its port. */
export const hostsIn = (text: string): string[] =>
  listIn(text).map((host) => {
    if (!HOST_AND_PORT.test(host) || !URL.canParse(`https://${host}`))
      throw new Error(
        'must be hosts such as hooks.slack.com or alerts.internal:8080, without a path or wildcard',
      );
    return hostAndPortOf(new URL(`https://${host}`));
  });

/** Why nothing may be sent to this URL, as the end of a sentence. It quotes no more than the host. */
export function objectionTo(text: string, allowedHosts: readonly string[]): string | undefined {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return 'must be an http:// or https:// URL';
  const url = new URL(text);
  if (url.username || url.password) return 'must not hold a user name or password';
  const host = hostAndPortOf(url);
  return allowedHosts.includes(host)
    ? undefined
    : `names ${host}, which the gateway's OUTLAY_NOTIFICATION_HOSTS does not list`;
}
