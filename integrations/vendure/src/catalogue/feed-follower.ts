import { Inject, Injectable } from "@nestjs/common";
import { Logger, RequestContext, TransactionalConnection } from "@vendure/core";

import { CrawlerClient, hasStatus } from "../crawler/client";
import { LOG_CONTEXT, SETTINGS, Settings } from "../options";
import { FeedPosition } from "./feed-position.entity";
import { Listings } from "./listings";

type Move = Partial<Pick<FeedPosition, "feedCursor" | "copy" | "catalogueCursor">>;

/** Copies the catalogue once, then follows the feed. It only stores what it reads, so no product can hold it up. */
@Injectable()
export class FeedFollower {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly connection: TransactionalConnection,
    private readonly crawler: CrawlerClient,
    private readonly listings: Listings,
  ) {}

  /** Reads one page, and says whether there is more. */
  async readNext(): Promise<boolean> {
    const position = await this.position();
    if (position.feedCursor === null) return this.startCopy(position);
    if (position.copy !== null) return this.copyPage(position, position.copy);
    return this.followFeed(position, position.feedCursor);
  }

  /** The cursor is taken first, so that the feed has every change that the copy misses. */
  private async startCopy(position: FeedPosition): Promise<boolean> {
    const { cursor } = await this.crawler.feed("now");
    await this.advance(position, { feedCursor: cursor, copy: position.step + 1, catalogueCursor: null });
    return true;
  }

  private async copyPage(position: FeedPosition, copy: number): Promise<boolean> {
    const { items, nextCursor } = await this.crawler.catalogue(position.catalogueCursor);
    await this.advance(position, nextCursor ? { catalogueCursor: nextCursor } : { copy: null }, async (ctx) => {
      for (const item of items) await this.listings.keepCopied(ctx, item, copy);
      if (!nextCursor) await this.listings.withdrawNotCopied(ctx, copy);
    });
    return true;
  }

  private async followFeed(position: FeedPosition, after: string): Promise<boolean> {
    try {
      const { items, cursor, more } = await this.crawler.feed(after);
      if (cursor !== after) {
        await this.advance(position, { feedCursor: cursor }, async (ctx) => {
          for (const item of items) await this.listings.keepIfNewer(ctx, item);
        });
      }
      return more;
    } catch (error) {
      if (!hasStatus(error, 410)) throw error;
      Logger.warn("The feed no longer has every event, so the catalogue is copied again", LOG_CONTEXT);
      await this.advance(position, { feedCursor: null });
      return true;
    }
  }

  private async position(): Promise<FeedPosition> {
    const table = this.connection.getRepository(undefined, FeedPosition);
    const reader = this.settings.name;
    const first = { reader, step: 0, feedCursor: null, copy: null, catalogueCursor: null };
    return (await table.findOneBy({ reader })) ?? table.save(new FeedPosition(first));
  }

  /** Does nothing if another server has moved on from `position` already. */
  private advance(position: FeedPosition, move: Move, save?: (ctx: RequestContext) => Promise<void>): Promise<void> {
    const { id, step } = position;
    return this.connection.withTransaction(async (ctx) => {
      const table = this.connection.getRepository(ctx, FeedPosition);
      const { affected } = await table.update({ id, step }, { ...move, step: step + 1 });
      if (affected) await save?.(ctx);
    });
  }
}
