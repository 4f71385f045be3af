import { builtRelease, type SeparateOutlay } from '#testing';
import { interleave, showRatio, showSamples } from '../figures.js';
import { companyTarget, drive } from '../load.js';
import { deploy, type Measure } from '../rig.js';
import { DOWNSTREAM, publishedRate } from './decisions.js';

/** The decisions measure with release 2 as its baseline. */
export const againstRelease2: Measure = async (rig, atEnd) => {
  const contenderFor = async (outlay: SeparateOutlay) => {
    const target = await companyTarget(outlay);
    return {
      rate: () => publishedRate(outlay, target),
      latency: async () => (await drive(target, { connections: 1, seconds: 2 })).medianMs,
    };
  };
  const before = await contenderFor(await deploy(rig, atEnd, DOWNSTREAM, { release: await builtRelease(2) }));
  const today = await contenderFor(await deploy(rig, atEnd, DOWNSTREAM));

  const rates = await interleave(rig.rounds, { 'release 2': before.rate, today: today.rate });
  showSamples(rates, 'a second');
  showRatio('rate against release 2', rates.today, rates['release 2'], { atLeast: 1 });
  const latencies = await interleave(rig.rounds, { 'release 2': before.latency, today: today.latency });
  showSamples(latencies, 'ms on one connection');
  showRatio('latency against release 2', latencies.today, latencies['release 2'], { atMost: 1 });
};
