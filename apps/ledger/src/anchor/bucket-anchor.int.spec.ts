import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AwsClient } from 'aws4fetch';
import * as testing from '#testing';
import { History, named, withTestLedger } from '../ledger.fixture.js';
import { AnchorService } from './anchor.service.js';
import { BucketAnchor } from './bucket-anchor.js';

const weed = testing.findProgram('weed');
const credentials = { accessKeyId: 'outlay', secretAccessKey: 'test-secret', region: 'us-east-1' };

async function startSeaweed(folder: string): Promise<{ server: testing.Child; url: string }> {
  const identity = {
    name: 'outlay',
    credentials: [{ accessKey: 'outlay', secretKey: 'test-secret' }],
    actions: ['Admin'],
  };
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities: [identity] }));
  const port = await testing.freePort();
  const args = ['server', `-dir=${folder}`, '-ip=127.0.0.1', '-ip.bind=127.0.0.1', '-master.telemetry=false'];
  args.push('-master.volumeSizeLimitMB=16', '-volume.max=32', '-volume.minFreeSpace=0', '-master.peers=none');
  args.push('-s3', `-s3.config=${folder}/s3.json`, `-s3.port=${port}`, '-s3.port.iceberg=0');
  args.push(`-s3.localSocket=${folder}/s3.sock`, `-filer.localSocket=${folder}/filer.sock`);
  for (const flag of [
    'master.port',
    'master.port.grpc',
    'volume.port',
    'volume.port.grpc',
    'filer.port',
    'filer.port.grpc',
    's3.port.grpc',
  ])
    args.push(`-${flag}=${await testing.freePort()}`);
  const url = `http://127.0.0.1:${port}`;
  const client = new AwsClient({ ...credentials, service: 's3', retries: 0 });
  const createBucket = async () => (await client.fetch(`${url}/anchors`, { method: 'PUT' })).ok;
  return { server: await new testing.Child(weed!, args, { cwd: folder }, createBucket).start(), url };
}

testing.describeWith({ Postgres: testing.TEST_POSTGRES, SeaweedFS: weed })('an anchor in a bucket', () => {
  let folder: string;
  let seaweed: Awaited<ReturnType<typeof startSeaweed>>;
  beforeAll(async () => void (seaweed = await startSeaweed((folder = testing.scratchFolder('bucket')))));
  afterAll(async () => {
    await seaweed.server.kill();
    testing.removeFolder(folder);
  });

  it('never replaces a file, and does not mistake a refusal for an empty anchor', async () => {
    const open = (path: string, changes = {}) =>
      new BucketAnchor({
        url: new URL(seaweed.url + path),
        region: credentials.region,
        credentials: async () => ({ ...credentials, ...changes }),
      });
    const anchor = open('/anchors/files/');
    expect(await anchor.read('a/b.json')).toBeUndefined();
    expect(await testing.until(() => anchor.create('a/b.json', 'first — ✓'))).toBe(true);
    expect(await anchor.create('a/b.json', 'second')).toBe(false);
    expect(await anchor.read('a/b.json')).toBe('first — ✓');
    await expect(open('/anchors', { secretAccessKey: 'wrong' }).read('c.json')).rejects.toThrow('403');
    await expect(open('/no-such-bucket').read('c.json')).rejects.toThrow('NoSuchBucket');
  });

  it(
    'exposes a restored backup',
    withTestLedger(async (ledger) => {
      Object.assign(ledger.environment, {
        OUTLAY_LEDGER_ANCHOR: `${seaweed.url}/anchors/ledger`,
        OUTLAY_LEDGER_ANCHOR_ACCESS_KEY_ID: credentials.accessKeyId,
        OUTLAY_LEDGER_ANCHOR_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      });
      // A checkpoint does not wait for a slow anchor, and SeaweedFS takes seconds over its first real file.
      const anchored = () =>
        testing.eventually(async () =>
          expect(await ledger.replicas[0]!.get(AnchorService).newestSegment(0)).toMatchObject({
            size: (await ledger.checkpoint()).size,
          }),
        );
      const history = new History().register();
      await (await ledger.start()).chain(history.events.splice(0));
      await anchored();
      await ledger.backUp();
      await ledger.chain(history.pay('A', '1.00').events);
      await anchored();
      expect((await ledger.verify()).faults).toEqual([]);
      await ledger.stop();
      await ledger.restore();
      await ledger.start();
      await testing.eventually(async () => expect(await ledger.metric('halted')).toBe(1));
      expect(named(await ledger.verify())).toEqual(['truncated 3-6']);
    }),
  );
});
