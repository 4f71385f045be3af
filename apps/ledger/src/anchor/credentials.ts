import { egress, type Environment } from '#service';

export interface BucketCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string | undefined;
}

export type CredentialSource = () => Promise<BucketCredentials>;

const TIMEOUT_MS = 10_000;

/** Only what the platform has named in the environment. The node's own role, at the metadata address, is never asked for. */
export function workloadIdentityIn(environment: Environment): 'web identity' | 'container' | undefined {
  if (environment.AWS_WEB_IDENTITY_TOKEN_FILE && environment.AWS_ROLE_ARN) return 'web identity';
  return environment.AWS_CONTAINER_CREDENTIALS_FULL_URI || environment.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI
    ? 'container'
    : undefined;
}

async function webIdentity(region: string): Promise<CredentialSource> {
  const { fromTokenFile } = await import('@aws-sdk/credential-provider-web-identity');
  const endpoint = process.env.AWS_ENDPOINT_URL_STS || `https://sts.${region}.amazonaws.com`;
  const agent = await egress.nodeAgentFor(endpoint);
  const requestHandler = {
    httpAgent: agent,
    httpsAgent: agent,
    connectionTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  };
  return fromTokenFile({ clientConfig: { region, endpoint, requestHandler } });
}

/** The agent that answers runs on the node, so no proxy lies between. */
async function containerAgent(): Promise<CredentialSource> {
  const { fromHttp } = await import('@aws-sdk/credential-provider-http');
  return fromHttp({ timeout: TIMEOUT_MS, maxRetries: 0 });
}

/** Temporary credentials, which AWS's providers keep and renew. */
export function workloadCredentials(region: string): CredentialSource {
  let provider: Promise<CredentialSource> | undefined;
  return async () => {
    provider ??= workloadIdentityIn(process.env) === 'web identity' ? webIdentity(region) : containerAgent();
    return (await provider)();
  };
}
