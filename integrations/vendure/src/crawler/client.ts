import { Inject, Injectable } from "@nestjs/common";
import { z } from "zod";

import { SETTINGS, Settings } from "../options";
import * as replies from "./replies";

export interface BasketLine {
  itemNo: number;
  optionNo?: number;
  quantity: number;
  unitPrice: number;
}

/** The crawler answered, but not with a success. */
export class CrawlerRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof CrawlerRefusal && statuses.includes(error.status);
}

/** The crawler itself gives up on a basket after 25 seconds. */
const TIMEOUT_MS = 30_000;
/** For a call that reads one record, on a function that may have to start first. */
const QUICK_TIMEOUT_MS = 4000;
/** A description can have 140 KB. */
const PAGE_SIZE = "50";
const MAX_QUOTED_CHARACTERS = 300;

@Injectable()
export class CrawlerClient {
  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  feed(after: string): Promise<replies.FeedPage> {
    const query = new URLSearchParams({ after, limit: PAGE_SIZE, reader: this.settings.name });
    return this.call("GET", `/v1/feed?${query}`, replies.feedPage);
  }

  catalogue(cursor: string | null): Promise<replies.CataloguePage> {
    const query = new URLSearchParams({ limit: PAGE_SIZE, ...(cursor && { cursor }) });
    return this.call("GET", `/v1/products?${query}`, replies.cataloguePage);
  }

  product(itemNo: number): Promise<replies.ProductVersion> {
    return this.call("GET", `/v1/products/${itemNo}`, replies.storedProduct);
  }

  async reserve(id: string, lines: BasketLine[]): Promise<replies.Reservation> {
    // The order's transaction is open meanwhile. Long waits for a crawler that hangs would use up the shop's connections.
    await this.call("GET", "/v1/me", z.unknown(), { timeoutMs: QUICK_TIMEOUT_MS });
    const basket = { lines, holdMinutes: this.settings.holdMinutes };
    return this.call("PUT", `/v1/reservations/${id}`, replies.reservation, { body: basket });
  }

  report(id: string, action: "pay" | "cancel"): Promise<replies.Reservation> {
    return this.call("POST", `/v1/reservations/${id}/${action}`, replies.reservation, { body: {} });
  }

  private async call<T>(
    method: string,
    path: string,
    reply: z.ZodType<T>,
    { body, timeoutMs = TIMEOUT_MS }: { body?: object; timeoutMs?: number } = {},
  ): Promise<T> {
    const response = await fetch(this.settings.url + path, {
      method,
      headers: { authorization: `Bearer ${this.settings.apiKey}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.timeout(timeoutMs),
    });
    if (!response.ok) {
      const text = (await response.text()).slice(0, MAX_QUOTED_CHARACTERS);
      throw new CrawlerRefusal(response.status, `the crawler answered ${response.status}: ${text}`);
    }
    return reply.parse(await response.json());
  }
}
