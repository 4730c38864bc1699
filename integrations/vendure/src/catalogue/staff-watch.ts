import { Injectable, OnApplicationBootstrap } from "@nestjs/common";
import { EventBus, ID, Logger, ProductEvent, ProductVariantEvent, RequestContext } from "@vendure/core";
import { In } from "typeorm";

import { describe } from "../errors";
import { LOG_CONTEXT } from "../options";
import { Listings } from "./listings";

/** Has a product written again when staff edit it, so that its variants and stock follow when they hide or show it. */
@Injectable()
export class StaffWatch implements OnApplicationBootstrap {
  constructor(
    private readonly events: EventBus,
    private readonly listings: Listings,
  ) {}

  onApplicationBootstrap(): void {
    this.events.ofType(ProductEvent).subscribe(({ ctx, entity }) => this.notice(ctx, [entity.id]));
    this.events.ofType(ProductVariantEvent).subscribe(({ ctx, entity }) => {
      const productIds = entity.map((variant) => variant.productId);
      this.notice(ctx, productIds);
    });
  }

  private notice(ctx: RequestContext, productIds: ID[]): void {
    // The plugin's own edits have no user.
    if (ctx.activeUserId === undefined) return;
    this.listings
      .table()
      .update({ productId: In(productIds) }, { writeAt: new Date() })
      .catch((error: unknown) => Logger.error(`An edit by staff went unnoticed: ${describe(error)}`, LOG_CONTEXT));
  }
}
