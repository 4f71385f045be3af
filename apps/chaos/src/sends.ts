import { PayPalTap } from '#testing';
import type { Send } from './evidence.js';

/** Stands between the executors and the simulator, and notes when each payment's spending calls arrive. */
export async function tapSends(sends: Send[]): Promise<PayPalTap> {
  const tap = await PayPalTap.start();
  tap.intercept = ({ headers, body, reply }) => {
    // A long campaign would otherwise keep every call.
    tap.calls.length = 0;
    const [key, atMs] = [headers['paypal-request-id'], performance.now()];
    if (key !== undefined && reply === undefined)
      for (const paymentId of new Set(`${String(key)} ${body}`.match(/pay-[0-9A-Z]{26}/g)))
        sends.push({ paymentId, atMs });
    return true;
  };
  return tap;
}
