import { idsAreEqual, Order, OrderLine } from "@vendure/core";

import type { Listing } from "../catalogue/listing.entity";
import { Size, sizesOf } from "../catalogue/sizes";

/** What an order has of one of the plugin's variants. */
export interface OrderedSize {
  listing: Listing;
  /** Undefined if the seller no longer lists it. */
  size?: Size;
  line: OrderLine;
  quantity: number;
  /** The least that is paid for one unit, after discounts. */
  unitPrice: number;
}

/** Custom fields can spread one variant over several lines, which count as one here. */
export function orderedSizes(order: Order, listings: Listing[]): OrderedSize[] {
  return listings.flatMap((listing) =>
    (listing.written?.variants ?? []).flatMap((variant) => {
      const lines = order.lines.filter((line) => line.quantity > 0 && idsAreEqual(line.productVariantId, variant.id));
      const [line] = lines;
      if (!line) return [];
      return {
        listing,
        size: sizesOf(listing.product).find((size) => size.label === variant.label),
        line,
        quantity: lines.reduce((sum, { quantity }) => sum + quantity, 0),
        unitPrice: Math.min(...lines.map((each) => each.proratedUnitPriceWithTax)),
      };
    }),
  );
}

/** With the order's code where that can go into an id, so that staff can find the order of a purchase. */
export function reservationIdOf(order: Order, shopName: string): string {
  return `${shopName}-${/^[\w.-]{1,43}$/.test(order.code) ? order.code : order.id}`;
}
