import { once } from 'node:events';
import { createServer } from 'node:http';
import { runInProcess, until, type Outlay, type Release } from '#testing';

/** Puts one kind of data into a deployment, and waits until it is at rest. */
export type Subject = (context: Context) => Promise<Stored>;

export interface Context {
  readonly outlay: Outlay;
  /** Runs the commands that a fill needs. */
  readonly release: Release;
  readonly inbox: Inbox;
}

export interface Stored {
  /** What the API says of it. It is asked before and after an upgrade, so it leaves out what changes with time. */
  read(): Promise<unknown>;
  /** Completes what was left open, goes on using what was stored, and asserts the results. */
  finish?(): Promise<void>;
  /** After `finish`: uses features that came later than the data. */
  useNewFeatures?(): Promise<void>;
  /** Set where `read` shows something that is in no event, and so is lost with a backup. */
  readonly notInEvents?: true;
}

/** The name of the witness that cosigns the ledger. */
export const WITNESS = 'north.example/w';

/** A pending payment is read again after a quarter of its age. */
const SETTLES_WITHIN_MS = 120_000;

export const get = (outlay, path) => outlay.admin.must('GET', path);
export const post = (outlay, path, body?) => outlay.admin.must('POST', path, body);
export const getAll = (outlay, paths) => Promise.all(paths.map((path) => get(outlay, path)));
export const without = (object, ...names) =>
  Object.fromEntries(Object.entries(object).filter(([name]) => !names.includes(name)));

/** Runs one of today's commands, which must succeed, and gives what it printed. */
export async function printedBy(args, settings?) {
  const ran = await runInProcess(args, settings);
  expect(ran).toMatchObject({ status: 0 });
  return ran.stdout;
}

export const reaches = (outlay, { id }, status) =>
  until(
    async () => {
      const payment = await get(outlay, `/v1/payments/${id}`);
      expect(payment).toMatchObject({ status });
      return payment;
    },
    { timeoutMs: SETTLES_WITHIN_MS },
  );

/** Paid, and matched to PayPal's webhook: nothing more happens to it. */
export async function paidAndMatched(outlay, payment) {
  const paid = await reaches(outlay, payment, 'paid');
  await until(
    async () => (await get(outlay, `/v1/trace/${payment.id}`)).webhooks.some(({ matched }) => matched),
    { what: `a matched webhook of ${payment.id}` },
  );
  return paid;
}

/** A notification receiver on loopback. */
export class Inbox {
  readonly received = [];
  private readonly server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    this.received.push({ path: request.url, headers: request.headers, body });
    response.writeHead(204).end();
  });

  static async open() {
    const inbox = new Inbox();
    await once(inbox.server.listen(0, '127.0.0.1'), 'listening');
    return inbox;
  }

  get host() {
    return `127.0.0.1:${this.server.address().port}`;
  }

  get settings() {
    return { OUTLAY_NOTIFICATION_HOSTS: this.host };
  }

  close() {
    this.server.close().closeAllConnections();
  }
}
