import { SettingsError, type Environment } from '#settings';

const LOOPBACK = /^(127(\.\d+){3}|\[::1\])$/;

/** The lower-case name wins, as it does in curl. */
const variable = (environment: Environment, name: string): string | undefined =>
  environment[name.toLowerCase()]?.trim() || environment[name]?.trim() || undefined;

function readProxy(environment: Environment, name: string): string | undefined {
  const text = variable(environment, name);
  if (text === undefined) return undefined;
  const url = text.includes('://') ? text : `http://${text}`;
  // The value is not quoted, as it may hold a password.
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new SettingsError([`${name} must be an http:// or https:// URL`]);
  return url;
}

/** Either variable serves both schemes: PayPal's certificate names an issuer that is fetched over plain HTTP. */
export function proxiesIn(environment: Environment): Readonly<Record<string, string | undefined>> {
  const [secure, plain] = [readProxy(environment, 'HTTPS_PROXY'), readProxy(environment, 'HTTP_PROXY')];
  return { 'https:': secure ?? plain, 'http:': plain ?? secure };
}

function isExempt({ hostname, port, protocol }: URL, noProxy: string): boolean {
  const places = [hostname, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  return (noProxy.toLowerCase().match(/[^\s,]+/g) ?? []).some(
    (entry) => entry === '*' || places.some((place) => `.${place}`.endsWith(entry.replace(/^\*?\.?/, '.'))),
  );
}

/** The proxy to take to this address, if any. Loopback and names without a dot mean something only on this side of it. */
export function proxyFor(url: URL, environment: Environment): string | undefined {
  const isLocal = LOOPBACK.test(url.hostname) || !/[.:]/.test(url.hostname);
  if (isLocal || isExempt(url, variable(environment, 'NO_PROXY') ?? '')) return undefined;
  return proxiesIn(environment)[url.protocol];
}
