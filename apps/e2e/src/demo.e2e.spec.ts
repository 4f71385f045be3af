import {
  Child,
  describeWith,
  environmentWith,
  findProgram,
  OUTLAY_BIN,
  removeFolder,
  run,
  runOutlay,
  scratchFolder,
} from '#testing';

it('outlay demo plays every scene in plain ASCII, whatever the shell has set', async () => {
  const { status, stdout } = await runOutlay(['demo'], { LC_ALL: 'C', OUTLAY_PAYPAL_ENVIRONMENT: 'live' });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^[ -~\n]+$/);
  expect(stdout.match(/^\d+\. .+/gm)).toEqual([
    '1. Allowed',
    '2. Refused',
    '3. Injected page',
    '4. An order',
    '5. Rewritten',
    '6. Out of register',
    '7. A changed account',
    '8. The same bill again',
    '9. An invoice as a file',
    '10. A payment run',
  ]);
  expect(stdout).toMatch(/invoice CB-2291 from[^]+ALLOW, paid[^]+DENY: Invoice "CB-2291" is already paid/);
  expect(stdout).toMatch(/line 4 is refused by payee[^]+3 of 3 items are paid[^]+likely a duplicate/);
  expect(stdout).toMatch(/DENY by amount\/duplicate[^]+HOLD as possible_duplicate/);
  expect(stdout).toMatch(/not_verified[^]+verified_zero[^]+discrepancies: 250.00 EUR/);
}, 180_000);

describeWith({ curl: findProgram('curl') })('outlay up --demo', () => {
  it('plays once, keeps its data, and prints a curl line that works', async () => {
    const folder = scratchFolder('demo');
    const args = [OUTLAY_BIN, 'up', '--demo', '--data', folder, '--port', '0'];
    const outlay = new Child(process.execPath, args, { env: environmentWith({}) }, () =>
      /^curl .*\n/m.test(outlay.output),
    );
    const paste = async () =>
      JSON.parse((await run('sh', ['-c', /^curl .*/m.exec(outlay.output)[0]])).stdout);
    try {
      await outlay.start();
      expect(outlay.output).toContain('6. Out of register');
      const first = await paste();
      expect(first).toMatchObject({ verdict: 'ALLOW', status: 'paid' });
      expect(await outlay.stop('SIGINT')).toBe(0);

      await outlay.start();
      expect(outlay.output).not.toContain('1. Allowed');
      expect(await paste()).toMatchObject({ status: 'paid', mandateId: first.mandateId });
      // The demo's 6.40, 12.50 and 11.90, and 6.40 for each start's line.
      expect((await runOutlay(['mandate', 'show', first.mandateId, '--data', folder])).stdout).toContain(
        '43.60 spent',
      );
    } finally {
      await outlay.kill();
      removeFolder(folder);
    }
  }, 180_000);
});
