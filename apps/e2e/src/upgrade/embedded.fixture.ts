import { SERVICES } from '#contracts';
import {
  builtRelease,
  describeWith,
  keepToReleasedTerms,
  Litewitness,
  needsLitewitness,
  needsRelease,
  SingleProcessOutlay,
  TODAY,
  type ReleaseNumber,
} from '#testing';
import { History, SLOW_MS } from './history.fixture.js';
import { Inbox, printedBy, WITNESS } from './subject.fixture.js';

/** The steps follow one another. */
export function describeEmbeddedUpgrade(number: ReleaseNumber) {
  const title = `release ${number}'s folder, opened by today's outlay up`;
  describeWith({ ...needsRelease(number), ...needsLitewitness() })(title, () => {
    let inbox, witness, outlay, history;

    beforeAll(async () => {
      keepToReleasedTerms();
      const release = await builtRelease(number);
      [inbox, witness] = [await Inbox.open(), await Litewitness.start(WITNESS)];
      const settings = { ...inbox.settings, OUTLAY_LEDGER_WITNESSES: `${witness.url} ${witness.key}` };
      outlay = await SingleProcessOutlay.start(undefined, settings, release);
      await witness.follow(outlay.access.ledgerKey);
      history = await History.fill({ outlay, release, inbox }, number);
      await history.keepEvidence();
      if (number >= 2) await history.leaveSplitBatch();
      await history.leaveUnanswered();
      await outlay.process.stop();
      await outlay.start(TODAY);
    }, 2 * SLOW_MS);
    afterAll(async () => {
      await Promise.all([outlay?.stop(), witness?.stop()]);
      inbox?.close();
    });

    /** PGlite takes one process at a time. */
    async function whileStopped(command) {
      expect(await outlay.process.stop()).toBe(0);
      for (const service of SERVICES) await printedBy([command, service, '--data', history.file('data')]);
      await outlay.start();
    }

    it('answers as that release did', () => history.expectUpgraded());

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

    it('extends its checkpoint, and verifies its export, bundles and receipts', async () => {
      await history.expectEvidenceHolds();
      await history.expectWitnessed(witness);
    });
  });
}
