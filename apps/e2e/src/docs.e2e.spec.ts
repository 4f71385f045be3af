import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync, existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import {
  describeWith,
  environmentWith,
  findProgram,
  mustRun,
  OUTLAY_BIN,
  PROJECT_ROOT,
  runOutlay,
  startOutlay,
} from '#testing';

const read = (page) => readFileSync(join(PROJECT_ROOT, page), 'utf8');
const examplesIn = (page) =>
  [...read(page).matchAll(/^```(\w+)\n([^]*?)^```$/gm)].map(([, language, code]) => ({ language, code }));

const PYTHON = join(PROJECT_ROOT, '.cache/python/bin/python');

describeWith({ bash: findProgram('bash'), curl: findProgram('curl') })('the examples', () => {
  let outlay, env;
  beforeAll(async () => {
    outlay = await startOutlay();
    const { folder } = outlay;
    for (const name of ['bin', 'node_modules']) mkdirSync(join(folder, name));
    symlinkSync(join(folder, 'data'), join(folder, '.outlay'));
    symlinkSync(OUTLAY_BIN, join(folder, 'bin/outlay'));
    symlinkSync(PROJECT_ROOT, join(folder, 'node_modules/outlay'));
  });
  beforeEach(() => {
    const folders = [join(outlay.folder, 'bin'), dirname(process.execPath), process.env.PATH];
    env = environmentWith({ PATH: folders.join(delimiter) });
  });
  afterAll(() => outlay?.stop());

  /** Variables that an example exports stay set for the next, as in one terminal. */
  async function inShell(code) {
    const keep = `node -p 'JSON.stringify(process.env)' > env.json`;
    const printed = await mustRun('bash', ['-euo', 'pipefail', '-c', `${code}\n${keep}`], {
      cwd: outlay.folder,
      env,
    });
    env = JSON.parse(readFileSync(join(outlay.folder, 'env.json'), 'utf8'));
    return printed;
  }

  async function toolsOf({ command, args, env: settings }) {
    const client = new Client({ name: 'desktop', version: '1' });
    const given = Object.fromEntries(['PATH', ...Object.keys(settings)].map((name) => [name, env[name]]));
    await client.connect(new StdioClientTransport({ command, args, env: given }));
    return (await client.listTools().finally(() => client.close())).tools.map(({ name }) => name);
  }

  /** Gives how many answers the page shows. */
  async function runPage(page) {
    let printed;
    let answers = 0;
    for (const { language, code } of examplesIn(page)) {
      if (language === 'text') continue;
      if (language === 'sh') printed = await inShell(code);
      else if (language === 'js') {
        writeFileSync(join(outlay.folder, 'example.mjs'), code);
        printed = await inShell('node example.mjs');
      } else if (language === 'python') {
        writeFileSync(join(outlay.folder, 'example.py'), code);
        printed = await inShell(`'${PYTHON}' example.py`);
      } else if (code.includes('mcpServers')) {
        expect(await toolsOf(JSON.parse(code).mcpServers.outlay)).toContain('pay');
      } else {
        expect(JSON.parse(printed)).toMatchObject(JSON.parse(code));
        answers++;
      }
    }
    return answers;
  }

  describeWith({ 'Python with httpx and mcp in .cache/python': existsSync(PYTHON) })(
    'of docs/agents.md and docs/mcp.md',
    () => {
      it('give the answers shown', async () => {
        expect(await runPage('docs/agents.md')).toBe(6);
        expect(await runPage('docs/mcp.md')).toBe(3);
      });
    },
  );

  it('of docs/documents.md give the answers shown', async () => {
    expect(await runPage('docs/documents.md')).toBe(2);
  });

  it('of docs/paypal-front.md give the answers shown', async () => {
    expect(await runPage('docs/paypal-front.md')).toBe(2);
  });

  it('of the README give the refusal shown', async () => {
    const [terms, request, answer] = examplesIn('README.md');
    writeFileSync(join(outlay.folder, 'readme.yaml'), terms.code.replace('name: office', 'name: readme'));
    await inShell(
      `outlay mandate register readme.yaml\nexport OUTLAY_KEY=$(outlay key create paper-buyer agent) OUTLAY_URL=${outlay.access.url}`,
    );
    expect(JSON.parse(await inShell(request.code.replace('"office"', '"readme"')))).toMatchObject(
      JSON.parse(answer.code),
    );
  });

  it('of docs/changing-terms.md and docs/directory.md set up a mandate with a directory and a budget', async () => {
    await runPage('docs/changing-terms.md');
    await runPage('docs/directory.md');
    expect(await outlay.admin.must('GET', '/v1/mandates/invoices')).toMatchObject({
      budgets: ['operations'],
    });
    expect(await outlay.admin.must('GET', '/v1/payees/print-works')).toMatchObject({ status: 'approved' });
  });

  it('of docs/finance.md close a month on a shared account', async () => {
    for (const [receiver, day] of [
      ['billing@hosting.example', 3],
      ['desk@hotel.example', 12],
      ['desk@hotel.example', 14],
    ]) {
      const at = new Date(Date.UTC(2025, 10, day)).toISOString();
      await outlay.simulator.must('POST', '/_sim/transfers', {
        amount: '49.00',
        currency: 'EUR',
        receiver,
        at,
      });
    }
    await runPage('docs/finance.md');
    const { items } = await outlay.admin.must('GET', '/v1/reconciliation/closes');
    expect(items).toMatchObject([{ verdict: 'accounted_for', stands: true }]);
    expect(
      readFileSync(join(outlay.folder, 'november.csv'), 'utf8').match(/"(expected|accepted)"/g),
    ).toHaveLength(3);
  });

  it('of docs/mandates.md register their mandates', async () => {
    const [terms, signing] = examplesIn('docs/mandates.md');
    writeFileSync(join(outlay.folder, 'office.yaml'), terms.code);
    const listed = await inShell(`outlay mandate register office.yaml\n${signing.code}`);
    expect(listed).toContain('office-buyer');
    const { items } = await outlay.admin.must('GET', '/v1/mandates');
    expect(items.map(({ issuer }) => issuer)).toEqual(expect.arrayContaining(['self', 'treasury']));
  });
});

it('links only to pages and headings that exist', () => {
  const slugOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const pages = [
    ...['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', 'SECURITY.md'],
    ...readdirSync(join(PROJECT_ROOT, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        if (!existsSync(join(PROJECT_ROOT, target))) return true;
        return (
          anchor &&
          ![...read(target).matchAll(/^#+ (.*)/gm)].some(([, heading]) => slugOf(heading) === anchor)
        );
      })
      .map(([link]) => `${page} ${link}`),
  );
  expect(broken).toEqual([]);
});

it("states package.json's version in the command, the image, the chart and the changelog", async () => {
  const { version } = JSON.parse(read('package.json'));
  const stated = [
    (await runOutlay(['--version'])).stdout.trim(),
    JSON.parse(read('package-lock.json')).version,
    read('deploy/Dockerfile').match(/image\.version=(.*)/)[1],
    ...read('deploy/chart/Chart.yaml').match(/(?<=^(version|appVersion): ).*/gm),
    read('CHANGELOG.md').match(/^## (\S+)/m)[1],
  ];
  expect(stated).toEqual(Array(6).fill(version));
});
