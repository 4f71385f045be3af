import { z } from 'zod';

/** The headers of a delivery that its signature covers or needs. */
export const Transmission = z.object({
  id: z.string(),
  time: z.string(),
  signature: z.string(),
  certificateUrl: z.string(),
});
export type Transmission = z.infer<typeof Transmission>;

/** `body` is in base64, as the signature is over its bytes. */
export const SignedDelivery = Transmission.extend({ body: z.string() });
export type SignedDelivery = z.infer<typeof SignedDelivery>;

/** The id of its event once that is stored, or why it is refused. */
export type DeliveryResult = { readonly id: string } | { readonly refused: string };

export function transmissionOf(headers: Readonly<Record<string, unknown>>): Transmission | undefined {
  const [id, time, signature, certificateUrl] = [
    'transmission-id',
    'transmission-time',
    'transmission-sig',
    'cert-url',
  ].map((name) => headers[`paypal-${name}`] as string | undefined);
  return id && time && signature && certificateUrl ? { id, time, signature, certificateUrl } : undefined;
}
