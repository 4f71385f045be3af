import { readFileSync } from 'node:fs';
import { z } from 'zod';

/** The credentials of one REST app of the simulated account. */
export interface SimulatorClient {
  readonly id: string;
  readonly secret: string;
  readonly canSpend: boolean;
  /** As real tokens for search can. */
  readonly canRefund?: boolean;
}

export interface SimulatorOptions {
  readonly host: string;
  /** 0 picks a free port. */
  readonly port: number;
  /** Without it the books last as long as the process. */
  readonly dataDir?: string;
  readonly clients: readonly SimulatorClient[];
  readonly webhookUrl?: string;
  readonly webhookId: string;
  /** The event types subscribed to. A trailing `*` matches any ending. */
  readonly webhookEvents?: readonly string[];
  /** The address in links and certificate URLs, where it differs from the one listened on. */
  readonly publicUrl?: string;
}

export const HttpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });
const PORT_SPELLING = 'must be a port number';

const Environment = z.object({
  OUTLAY_HOST: z.string().default('127.0.0.1'),
  OUTLAY_PORT: z.coerce.number(PORT_SPELLING).int(PORT_SPELLING).min(0).max(65_535).default(4100),
  OUTLAY_SIMULATOR_DATA_DIR: z.string().optional(),
  OUTLAY_SIMULATOR_CLIENT_ID: z.string().default('simulator-spender'),
  OUTLAY_SIMULATOR_CLIENT_SECRET: z.string().default('simulator-spender-secret'),
  OUTLAY_SIMULATOR_READER_CLIENT_ID: z.string().default('simulator-reader'),
  OUTLAY_SIMULATOR_READER_CLIENT_SECRET: z.string().default('simulator-reader-secret'),
  OUTLAY_SIMULATOR_READER_CAN_REFUND: z.stringbool().default(false),
  OUTLAY_SIMULATOR_WEBHOOK_URL: HttpUrl.optional(),
  OUTLAY_SIMULATOR_WEBHOOK_ID: z.string().default('SIMULATORWEBHOOK1'),
  OUTLAY_SIMULATOR_WEBHOOK_EVENTS: z.string().optional(),
  OUTLAY_SIMULATOR_PUBLIC_URL: HttpUrl.optional(),
});

type Variables = Readonly<Record<string, string | undefined>>;

function valueOf(env: Variables, name: string): string | undefined {
  const file = env[`${name}_FILE`];
  if (!file) return env[name] || undefined;
  try {
    return readFileSync(file, 'utf8').trim();
  } catch (cause) {
    throw new Error(`${name}_FILE names a file that cannot be read: ${file}`, { cause });
  }
}

export function simulatorOptionsFromEnv(env: Variables): SimulatorOptions {
  const names = Object.keys(Environment.shape);
  const parsed = Environment.safeParse(Object.fromEntries(names.map((name) => [name, valueOf(env, name)])));
  if (!parsed.success) {
    throw new Error(
      parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('\n'),
    );
  }
  const settings = parsed.data;
  return {
    host: settings.OUTLAY_HOST,
    port: settings.OUTLAY_PORT,
    dataDir: settings.OUTLAY_SIMULATOR_DATA_DIR,
    clients: [
      {
        id: settings.OUTLAY_SIMULATOR_CLIENT_ID,
        secret: settings.OUTLAY_SIMULATOR_CLIENT_SECRET,
        canSpend: true,
      },
      {
        id: settings.OUTLAY_SIMULATOR_READER_CLIENT_ID,
        secret: settings.OUTLAY_SIMULATOR_READER_CLIENT_SECRET,
        canSpend: false,
        canRefund: settings.OUTLAY_SIMULATOR_READER_CAN_REFUND,
      },
    ],
    webhookUrl: settings.OUTLAY_SIMULATOR_WEBHOOK_URL,
    webhookId: settings.OUTLAY_SIMULATOR_WEBHOOK_ID,
    webhookEvents: settings.OUTLAY_SIMULATOR_WEBHOOK_EVENTS?.split(',').map((type) => type.trim()),
    publicUrl: settings.OUTLAY_SIMULATOR_PUBLIC_URL,
  };
}
