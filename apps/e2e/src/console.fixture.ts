import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import type { Browser, BrowserContextOptions, Locator, Page, Request } from 'playwright-core';
import { launchBrowser, startOutlay, until, whenLoaded, type Outlay } from '#testing';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export const PHONE = { viewport: { width: 375, height: 740 } };

/** A payment without a decision, and on line 3 an amount that cannot be read. */
export const STATEMENT = [
  'Date,Time,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,To Email Address,Transaction ID,Balance Impact',
  '14/03/2024,10:00:00,UTC,Stranger,General Payment,Completed,EUR,-75.00,0.00,-75.00,stranger@example.com,7AB12345CD678901E,Debit',
  '15/03/2024,10:00:00,UTC,Stranger,General Payment,Completed,EUR,much,0.00,much,stranger@example.com,8AB12345CD678901E,Debit',
].join('\n');

/** One person's browser tab. */
export class Visitor {
  /** Uncaught errors, breaches of the content security policy, and requests to other hosts. */
  readonly mishaps: string[] = [];
  readonly requests: URL[] = [];
  private readonly unanswered = new Set<Request>();

  private constructor(
    readonly page: Page,
    private readonly url: string,
  ) {
    page.on('requestfinished', (request) => this.unanswered.delete(request));
    page.on('requestfailed', (request) => this.unanswered.delete(request));
    page.on('pageerror', (error) => this.mishaps.push(error.message));
    page.on('console', (message) => {
      if (/Content Security Policy|Trusted/.test(message.text())) this.mishaps.push(message.text());
    });
    page.on('request', (request) => {
      const target = new URL(request.url());
      this.requests.push(target);
      this.unanswered.add(request);
      if (target.origin !== url) this.mishaps.push(`Asked for ${target.href}`);
    });
  }

  /** With a key, by the link that `outlay up` prints. */
  static async arrive(
    browser: Browser,
    url: string,
    key?: string,
    options: BrowserContextOptions = {},
  ): Promise<Visitor> {
    const visitor = new Visitor(await browser.newPage({ timezoneId: 'UTC', ...options }), url);
    await visitor.page.goto(key ? `${url}/#key=${key}` : url);
    await whenLoaded(visitor.page);
    return visitor;
  }

  async open(address: string): Promise<void> {
    await this.page.goto(`${this.url}/#/${address}`);
    await this.nextFrame();
    await this.settled();
  }

  async settled(): Promise<void> {
    await whenLoaded(this.page);
    await until(() => this.unanswered.size === 0, { what: 'every answer' });
    await this.nextFrame();
  }

  /** Lets every poll of the page fall due. `page.clock` must have been installed before the page was opened. */
  async waitHalfAMinute(): Promise<void> {
    await this.settled();
    await this.page.clock.fastForward(30_000);
  }

  /** The next POST to this path is carried out, and its reply never arrives. */
  async loseReplyTo(path: string): Promise<void> {
    let isLost = false;
    await this.page.route(`**${path}`, async (route) => {
      if (isLost || route.request().method() !== 'POST') return route.fallback();
      isLost = true;
      await route.fetch();
      return route.abort('connectionreset');
    });
  }

  get dialog(): Locator {
    return this.page.getByRole('dialog');
  }

  link(name: string): Locator {
    return this.page.getByRole('link', { name, exact: true });
  }

  panel(title: string): Locator {
    return this.page
      .locator('.panel')
      .filter({ has: this.page.getByRole('heading', { name: title, exact: true }) });
  }

  async fill(values: Record<string, string>, within: Locator | Page = this.page): Promise<void> {
    for (const [label, value] of Object.entries(values))
      await within.getByLabel(label, { exact: true }).fill(value);
  }

  /** Waits until the field is marked, and gives the text that describes it. */
  async errorAt(field: Locator): Promise<string> {
    const marked = field.and(this.page.locator('[aria-invalid=true]'));
    return marked.evaluate(
      (input) => document.getElementById(input.getAttribute('aria-describedby')).textContent,
    );
  }

  /** Presses the open dialog's own button. */
  async answer(verb: string): Promise<void> {
    await this.dialog.getByRole('button', { name: verb }).click();
  }

  async chooseFile(name: string, text: string): Promise<void> {
    await this.field('File').setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });
  }

  private async nextFrame(): Promise<void> {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  field(label: string): Locator {
    return this.page.getByLabel(label, { exact: true });
  }

  /** Waits for the text to be on the screen. */
  async sees(text: string | RegExp): Promise<void> {
    await this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** Presses a button that asks first, and answers yes. */
  async confirm(verb: string, note?: string): Promise<void> {
    await this.button(verb).click();
    const dialog = this.page.getByRole('dialog');
    if (note) await dialog.getByRole('textbox').last().fill(note);
    await dialog.getByRole('button', { name: verb }).click();
    await dialog.waitFor({ state: 'hidden' });
  }

  async search(reference: string): Promise<void> {
    await this.page.getByRole('searchbox').fill(reference);
    await this.page.keyboard.press('Enter');
  }

  async download(button: string): Promise<Buffer> {
    const [download] = await Promise.all([this.page.waitForEvent('download'), this.button(button).click()]);
    return readFileSync(await download.path());
  }

  /** Presses Tab until the element has the focus. */
  async tabTo(target: Locator): Promise<void> {
    for (let presses = 0; presses < 40; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await this.page.keyboard.press('Tab');
    }
    throw new Error(`Tab does not reach ${target}`);
  }

  async hasFocusOn(text: string): Promise<void> {
    await until(() => this.page.locator(':focus').filter({ hasText: text }).isVisible(), {
      what: `the focus on ${text}`,
      timeoutMs: 10_000,
    });
  }

  /** Axe's serious and critical findings, in light and then in dark. */
  async violations(): Promise<string[]> {
    if (!(await this.page.evaluate(() => 'axe' in window))) await this.page.evaluate(AXE);
    const found: string[] = [];
    for (const colorScheme of ['light', 'dark'] as const) {
      await this.page.emulateMedia({ colorScheme });
      const { violations } = await this.page.evaluate(() =>
        window.axe.run({ resultTypes: ['violations'], preload: false }),
      );
      for (const { id, impact, nodes } of violations)
        if (['serious', 'critical'].includes(impact))
          found.push(`${colorScheme}: ${id} at ${nodes.map(({ html }) => html).join(' ')}`);
    }
    return found;
  }
}

/** A deployment, a browser and a receiver of notifications for one suite. A test fails on any visitor's mishap. */
export class ConsoleSuite {
  outlay: Outlay;
  private browser: Browser;
  private readonly visitors: Visitor[] = [];
  private readonly receiver = createServer((_, response) => response.writeHead(204).end());

  constructor(settings: Record<string, string> = {}) {
    beforeAll(async () => {
      this.browser = await launchBrowser();
      await once(this.receiver.listen(0, '127.0.0.1'), 'listening');
      this.outlay = await startOutlay({
        settings: { OUTLAY_NOTIFICATION_HOSTS: this.receiverHost, ...settings },
      });
    });
    afterEach(async () => {
      const done = this.visitors.splice(0);
      await Promise.all(done.map(({ page }) => page.close()));
      expect(done.flatMap(({ mishaps }) => mishaps)).toEqual([]);
    });
    afterAll(async () => {
      await Promise.all([this.browser?.close(), this.outlay?.stop()]);
      this.receiver.close();
    });
  }

  get receiverHost(): string {
    return `127.0.0.1:${this.receiver.address().port}`;
  }

  visit = async (key?: string, options?: BrowserContextOptions): Promise<Visitor> => {
    const visitor = await Visitor.arrive(this.browser, this.outlay.access.url, key, options);
    this.visitors.push(visitor);
    return visitor;
  };

  asAdmin = (options?: BrowserContextOptions): Promise<Visitor> =>
    this.visit(this.outlay.access.adminKey, options);

  as = async (role, options?: BrowserContextOptions): Promise<Visitor> =>
    this.visit((await this.outlay.keyFor(role, `the-${role}`)).key, options);
}
