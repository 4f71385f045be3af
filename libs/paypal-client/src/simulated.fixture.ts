import { randomUUID } from 'node:crypto';
import { startSimulator, type RunningSimulator } from '#paypal-simulator';
import { Api, PayPalTap } from '#testing';
import { PayPalClient, type PayPalConnection, type PaymentTerms, type Reply } from './index.js';

export const terms = (amount = '6.40', currency = 'EUR'): PaymentTerms => ({
  reference: `pay-${randomUUID()}`,
  amount,
  currency,
});

export function valueOf<Value>(reply: Reply<Value>): Value {
  if (reply.kind !== 'ok') throw new Error(reply.detail);
  return reply.value;
}

/** The simulator behind a tap, and clients that call it. */
export class Simulated {
  readonly control: Api;
  private readonly clients: PayPalClient[] = [];

  private constructor(
    private readonly simulator: RunningSimulator,
    readonly tap: PayPalTap,
  ) {
    tap.target = simulator.url;
    this.control = new Api(simulator.url);
  }

  static async start(): Promise<Simulated> {
    const clients = [
      { id: 'spender', secret: 'secret', canSpend: true },
      { id: 'reader', secret: 'secret', canSpend: false },
    ];
    return new Simulated(
      await startSimulator({ host: '127.0.0.1', port: 0, clients, webhookId: 'HOOK' }),
      await PayPalTap.start(),
    );
  }

  client(changes: Partial<PayPalConnection> = {}): PayPalClient {
    const connection = {
      baseUrl: this.tap.url,
      clientId: 'spender',
      clientSecret: 'secret',
      timeoutMs: 60_000,
      ...changes,
    };
    const client = new PayPalClient({ environment: 'simulator', ...connection });
    this.clients.push(client);
    return client;
  }

  post<Body = { id: string }>(path: string, body: object = {}): Promise<Body> {
    return this.control.must('POST', `/_sim/${path}`, body);
  }

  async transfersOf({
    reference,
  }: PaymentTerms): Promise<{ id: string; amount: string; searchId: string }[]> {
    const all = await this.control.must<
      { id: string; amount: string; searchId: string; reference?: string }[]
    >('GET', '/_sim/transfers');
    return all.filter((transfer) => transfer.reference === reference);
  }

  async close(): Promise<void> {
    await Promise.all([...this.clients, this.tap, this.simulator].map((each) => each.close()));
  }
}
