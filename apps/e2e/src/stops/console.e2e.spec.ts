import { CHROMIUM, describeWith, TEST_POSTGRES } from '#testing';
import { ConsoleSuite } from '../console.fixture.js';
import { withApprovalsDelayed } from '../executor-gates.fixture.js';
import { hasBudget, payMany } from './stops.fixture.js';

describeWith({ Chromium: CHROMIUM, Postgres: TEST_POSTGRES })('stops in the console', () => {
  const suite = new ConsoleSuite();

  it('says what a freeze stopped, cancels one payment, and asks what becomes of the others', async () => {
    const { outlay } = suite;
    const [agent, admin, approver] = [
      await outlay.newAgent(),
      await suite.asAdmin(),
      await suite.as('approver'),
    ];
    const [first] = await withApprovalsDelayed(outlay, async () => {
      const payments = await payMany(agent, 3);
      await admin.confirm('Freeze all spending');
      return payments;
    });
    await admin.sees(/The stop is confirmed. 3 approved payments of 3.00\sEUR will wait/);
    await approver.open(`trace/${first.id}`);
    await approver.confirm('Cancel the payment');
    await approver.sees('It was stopped before it was sent');
    await admin.link('See them').click();
    await admin.sees('Waits until the freeze is lifted');

    await admin.open('overview');
    await admin.button('Lift the freeze').click();
    await admin.dialog.getByText(/2 approved payments of 2.00\sEUR wait/).waitFor();
    await admin.answer('Lift the freeze');
    expect(await admin.violations()).toEqual([]);
    expect(await outlay.admin.must('GET', '/v1/freeze')).toMatchObject({ frozen: true });
    await admin.field('The payments that wait').selectOption('drop');
    await admin.answer('Lift the freeze');
    await admin.sees(/2 approved payments of 2.00\sEUR were dropped/);
    await hasBudget(agent, { reserved: '0.00', spent: '0.00' });
  });
});
