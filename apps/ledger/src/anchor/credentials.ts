import { egress, type Environment } from '#service';

export interface BucketCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string | undefined;
  readonly expiration?: Date | undefined;
}

export type CredentialSource = () => Promise<BucketCredentials>;

const RENEW_EARLY_MS = 5 * 60_000;
const TIMEOUT_MS = 10_000;

/** Only what the platform has named in the environment. The node's own role, at the metadata address, is never asked for. */
export function workloadIdentityIn(environment: Environment): 'web identity' | 'container' | undefined {
  if (environment.AWS_WEB_IDENTITY_TOKEN_FILE && environment.AWS_ROLE_ARN) return 'web identity';
  return environment.AWS_CONTAINER_CREDENTIALS_FULL_URI || environment.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI
    ? 'container'
    : undefined;
}

async function assumeRole(region: string): Promise<BucketCredentials> {
  const { fromTokenFile } = await import('@aws-sdk/credential-provider-web-identity');
  const endpoint =
    process.env.AWS_ENDPOINT_URL_STS ||
    `https://sts.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  const agent = await egress.nodeAgentFor(endpoint);
  const requestHandler = {
    httpAgent: agent,
    httpsAgent: agent,
    connectionTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  };
  return fromTokenFile({ clientConfig: { region, endpoint, requestHandler } })().finally(() =>
    agent.destroy(),
  );
}

/** The agent that answers runs on the node, so no proxy lies between. */
async function askContainerAgent(): Promise<BucketCredentials> {
  const { fromHttp } = await import('@aws-sdk/credential-provider-http');
  return fromHttp({ timeout: TIMEOUT_MS, maxRetries: 0 })();
}

/** Temporary credentials, fetched again shortly before they end. */
export function workloadCredentials(region: string): CredentialSource {
  let current: BucketCredentials | undefined;
  return async () => {
    if (current && (current.expiration?.getTime() ?? Infinity) - Date.now() > RENEW_EARLY_MS) return current;
    const isWebIdentity = workloadIdentityIn(process.env) === 'web identity';
    return (current = await (isWebIdentity ? assumeRole(region) : askContainerAgent()));
  };
}
