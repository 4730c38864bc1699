import { setTimeout as sleep } from "node:timers/promises";

import { BeforeApplicationShutdown, Inject, Injectable, OnApplicationBootstrap } from "@nestjs/common";
import { Logger, ProcessContext } from "@vendure/core";

import { FeedFollower } from "./catalogue/feed-follower";
import { Pictures } from "./catalogue/pictures";
import { ProductWriter } from "./catalogue/product-writer";
import { OrderReporter } from "./checkout/order-reporter";
import { describe } from "./errors";
import { LOG_CONTEXT, SETTINGS, Settings } from "./options";

const IDLE_MS = 500;
const AFTER_FAILURE_MS = 2000;

/**
 * Runs the plugin's four jobs side by side, so that a slow picture or a first import never delays a sell-out.
 * They run in the server, since a shop need not have a worker. Each is safe to run in several servers at once.
 */
@Injectable()
export class Background implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly stopping = new AbortController();
  private jobs: Promise<void>[] = [];

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly processContext: ProcessContext,
    private readonly feed: FeedFollower,
    private readonly products: ProductWriter,
    private readonly pictures: Pictures,
    private readonly reporter: OrderReporter,
  ) {}

  onApplicationBootstrap(): void {
    if (this.processContext.isServer) {
      this.jobs = [
        this.repeat("Reading the feed", () => this.feed.readNext(), this.settings.pollSeconds * 1000),
        this.repeat("Writing products", () => this.products.writeNext()),
        this.repeat("Fetching pictures", () => this.pictures.fetchNext()),
        this.repeat("Reporting orders", () => this.reporter.sendNext()),
      ];
    }
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.jobs);
  }

  /** `step` says whether there is more to do at once. A failure that lasts is logged once. */
  private async repeat(job: string, step: () => Promise<boolean>, idleMs = IDLE_MS): Promise<void> {
    const { signal } = this.stopping;
    let failure: string | undefined;
    while (!signal.aborted) {
      let pauseMs = AFTER_FAILURE_MS;
      try {
        pauseMs = (await step()) ? 0 : idleMs;
        if (failure) Logger.info(`${job} works again`, LOG_CONTEXT);
        failure = undefined;
      } catch (error) {
        if (describe(error) !== failure) Logger.error(`${job} fails: ${describe(error)}`, LOG_CONTEXT);
        failure = describe(error);
      }
      await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
    }
  }
}
