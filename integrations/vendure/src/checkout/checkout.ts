import { Inject, Injectable } from "@nestjs/common";
import { OrderType } from "@vendure/common/lib/generated-types";
import { CurrencyCode, Logger, Order, RequestContext, TransactionalConnection } from "@vendure/core";

import { Listing } from "../catalogue/listing.entity";
import { Listings } from "../catalogue/listings";
import { ProductWriter } from "../catalogue/product-writer";
import { VariantWriter } from "../catalogue/variant-writer";
import { CrawlerClient } from "../crawler/client";
import type { Reservation } from "../crawler/replies";
import { describe } from "../errors";
import { LOG_CONTEXT, SETTINGS, Settings } from "../options";
import { SalesChannel } from "../sales-channel";
import { OrderedSize, orderedSizes, reservationIdOf } from "./basket";
import type { Refusal } from "./refusals";

const MAX_LINES = 10;
/** Any other reason says why the stock is not known. */
const REFUSING_REASONS: (string | null)[] = ["GONE", "SHORT", "WITHHELD", "PRICE"];

/** Being sold out is left to the crawler to judge, since this order's own hold may be the cause. */
function isWithdrawn({ listing, size }: OrderedSize): boolean {
  const { offer } = listing.product;
  return !size || !offer || (offer.withheld !== null && offer.withheld !== "soldOut");
}

function refusalOf(reservation: Reservation, ordered: OrderedSize[]): Refusal {
  const refused = reservation.lines.findIndex((line) => REFUSING_REASONS.includes(line.reason));
  const { reason, available } = reservation.lines[refused] ?? {};
  const name = ordered[refused]?.line.productVariant.name;
  if (name === undefined) return { kind: "unknown" };
  if (reason === "PRICE") return { kind: "price", name };
  if (reason === "SHORT" && available) return { kind: "short", name, available };
  return { kind: "unavailable", name };
}

/** Holds an order's units at the crawler while its customer pays. The shop's other products never reach it. */
@Injectable()
export class Checkout {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly connection: TransactionalConnection,
    private readonly crawler: CrawlerClient,
    private readonly channel: SalesChannel,
    private readonly listings: Listings,
    private readonly products: ProductWriter,
    private readonly variants: VariantWriter,
  ) {}

  /** A marketplace plugin's order for one seller repeats the lines of the customer's order, so it has none. */
  async listingsOf(ctx: RequestContext, order: Order): Promise<Listing[]> {
    const productIds = order.lines.map((line) => line.productVariant.productId);
    return order.type === OrderType.Seller ? [] : this.listings.ofProducts(ctx, productIds);
  }

  /** Null if the customer may pay. Asking again costs nothing while the hold lasts, and makes a new one after that. */
  async reserve(ctx: RequestContext, order: Order): Promise<Refusal | null> {
    const ordered = orderedSizes(order, await this.listingsOf(ctx, order));
    const withdrawn = ordered.find(isWithdrawn);
    if (ordered.length === 0) return null;
    if (withdrawn) return { kind: "unavailable", name: withdrawn.line.productVariant.name };
    if (ordered.length > MAX_LINES) return { kind: "tooMany", max: MAX_LINES };
    if (order.currencyCode !== CurrencyCode.KRW) return { kind: "currency" };

    const lines = ordered.map(({ listing, size, quantity, unitPrice }) => ({
      itemNo: listing.product.itemNo,
      optionNo: size?.optionNo,
      quantity,
      unitPrice: Math.max(1, this.channel.wonOf(unitPrice)),
    }));
    try {
      const reservation = await this.crawler.reserve(reservationIdOf(order, this.settings.name), lines);
      return ["HELD", "PAID", "PURCHASED"].includes(reservation.status) ? null : refusalOf(reservation, ordered);
    } catch (error) {
      Logger.error(`Order ${order.code} could not be reserved: ${describe(error)}`, LOG_CONTEXT);
      return { kind: "unknown" };
    }
  }

  /**
   * The customer has gone back to the cart. A hold on a last unit took its product off sale, so that is undone now,
   * or their next step would be refused. If this fails, the hold lapses by itself.
   */
  async release(ctx: RequestContext, order: Order): Promise<void> {
    const listings = await this.listingsOf(ctx, order);
    if (listings.length === 0) return;
    try {
      await this.crawler.report(reservationIdOf(order, this.settings.name), "cancel");
      for (const { itemNo, product } of listings) {
        const news = await this.crawler.product(product.itemNo);
        await this.connection.withTransaction((own) => this.listings.keepIfNewer(own, news));
        await this.products.write(await this.channel.context(), itemNo);
      }
    } catch (error) {
      Logger.warn(`The hold of order ${order.code} is left to lapse: ${describe(error)}`, LOG_CONTEXT);
    }
  }

  /** The offer's stock leaves this order's units out, and Vendure is about to take them off once more. */
  async addUnitsToAllocate(ctx: RequestContext, order: Order): Promise<void> {
    for (const { line, size, quantity } of orderedSizes(order, await this.listingsOf(ctx, order))) {
      await this.variants.setSaleable(ctx, line.productVariantId, (size?.stock ?? 0) + quantity);
    }
  }
}
