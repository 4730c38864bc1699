import { z } from "zod";

export interface MustitOptions {
  /** The address of the crawler's API. */
  url: string;
  /** A key of the role `shop`. */
  apiKey: string;
  /** This shop's name at the crawler, for its feed and its reservations. By default, `vendure`. */
  name?: string;
  /** The channel to sell in. By default, the default channel. */
  channelToken?: string;
  /** How long a customer has to pay before the units are given back. By default, 15. */
  holdMinutes?: number;
  /** How long to wait when the feed has nothing new. By default, 2. */
  pollSeconds?: number;
  /** Where to fetch a picture from, or `null` to leave it out. By default, only the marketplace's own hosts. */
  pictureSource?: PictureSource;
}

type PictureSource = (address: URL) => URL | null;

/** Sellers supply the addresses, so they must not be able to send the shop's server elsewhere. */
function onlyFromMarketplace(address: URL): URL | null {
  return address.protocol === "https:" && address.host.endsWith(".mustit.co.kr") ? address : null;
}

const schema = z.strictObject({
  url: z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/+$/, "")),
  apiKey: z.string().trim().min(1),
  // With an order's code, it must fit a reservation's id.
  name: z
    .string()
    .regex(/^[\w.-]{1,20}$/)
    .default("vendure"),
  channelToken: z.string().optional(),
  holdMinutes: z.int().min(1).max(1440).default(15),
  pollSeconds: z.number().min(0.1).max(300).default(2),
  pictureSource: z.custom<PictureSource>((value) => typeof value === "function").default(() => onlyFromMarketplace),
});

export type Settings = z.output<typeof schema>;

export const SETTINGS = Symbol("MustitSettings");
export const LOG_CONTEXT = "MustitPlugin";

export function settingsOf(options: MustitOptions): Settings {
  const parsed = schema.safeParse(options);
  if (!parsed.success) {
    throw new Error(`MustitPlugin.init: ${z.prettifyError(parsed.error)}`);
  }
  return parsed.data;
}
