import { SERVICES } from '#contracts';
import { describeWith, needsRelease1, release1, SingleProcessOutlay, TODAY } from '#testing';
import { History, SLOW_MS } from './history.fixture.js';
import { Inbox } from './subject.fixture.js';

describeWith(needsRelease1())("release 1's folder, opened by today's outlay up", () => {
  let release, inbox, outlay, history;

  beforeAll(async () => {
    [release, inbox] = [await release1(), await Inbox.open()];
    outlay = await SingleProcessOutlay.start(undefined, inbox.settings, release);
    history = await History.fill({ outlay, release, inbox });
    await history.keepEvidence();
    await history.leaveUnanswered();
    await outlay.process.stop();
    await outlay.start(TODAY);
  }, 2 * SLOW_MS);
  afterAll(async () => {
    await outlay?.stop();
    inbox?.close();
  });

  /** PGlite takes one process at a time. */
  async function whileStopped(command) {
    expect(await outlay.process.stop()).toBe(0);
    for (const service of SERVICES) await TODAY.mustRun([command, service, '--data', history.file('data')]);
    await outlay.start();
  }

  it('answers as release 1 did', () => history.expectKept());

  it(
    'answers the same after a rebuild',
    async () => {
      await whileStopped('rebuild');
      await history.expectKept();
    },
    SLOW_MS,
  );

  it('finishes what was open or in flight', () => history.finish(), SLOW_MS);

  it(
    'answers the same after a recovery',
    async () => {
      await history.remember();
      await whileStopped('recover');
      await history.expectKept();
    },
    SLOW_MS,
  );

  it("extends release 1's checkpoint, and verifies its export and bundles", () =>
    history.expectEvidenceHolds());

  it(
    'opens with release 1 again',
    async () => {
      await outlay.process.stop();
      await outlay.start(release);
      await history.expectSeenByOlder();
    },
    SLOW_MS,
  );
});
