import { Injectable } from "@nestjs/common";
import { GlobalFlag } from "@vendure/common/lib/generated-types";
import {
  ID,
  ProductOptionService,
  ProductVariantService,
  RequestContext,
  StockLevelService,
  StockLocationService,
  StockMovementService,
} from "@vendure/core";

import { Listing, Written, WrittenVariant } from "./listing.entity";
import { fitted } from "./names";
import { sizesOf } from "./sizes";
import { keepEdit, keepHidden } from "./staff-edits";

export interface Terms {
  name: string;
  /** Null if the product is not to be sold. */
  price: number | null;
}

/** One variant for each size. One whose size has gone is disabled, not deleted, since orders may name it. */
@Injectable()
export class VariantWriter {
  constructor(
    private readonly variants: ProductVariantService,
    private readonly options: ProductOptionService,
    private readonly stockLevels: StockLevelService,
    private readonly stockLocations: StockLocationService,
    private readonly stockMovements: StockMovementService,
  ) {}

  async write(
    ctx: RequestContext,
    listing: Listing,
    before: Written,
    productId: ID,
    terms: Terms,
  ): Promise<WrittenVariant[]> {
    const stocks = new Map(sizesOf(listing.product).map((size) => [size.label, size.stock]));
    const written: WrittenVariant[] = [];
    for (const variant of before.variants) {
      const stock = stocks.get(variant.label);
      stocks.delete(variant.label);
      const sale = stock === undefined ? { ...terms, price: null } : terms;
      written.push(await this.update(ctx, variant, sale, stock ?? 0));
    }
    if (terms.price === null) return written;

    const { languageCode } = ctx;
    for (const [label, stock] of stocks) {
      const sku = `MUSTIT-${listing.itemNo}-${written.length + 1}`;
      const fields = { enabled: true, price: terms.price };
      const name = fitted(`${terms.name} ${label}`);
      const option = await this.options.create(ctx, before.optionGroupId, {
        code: sku.toLowerCase(),
        translations: [{ languageCode, name: fitted(label) }],
      });
      const created = await this.variants.create(ctx, [
        {
          ...fields,
          productId,
          sku,
          optionIds: [option.id],
          translations: [{ languageCode, name }],
          stockOnHand: stock,
          // Whatever the shop does with its own products, these cannot be ordered ahead.
          trackInventory: GlobalFlag.TRUE,
          useGlobalOutOfStockThreshold: false,
          outOfStockThreshold: 0,
        },
      ]);
      written.push(...created.map(({ id }) => ({ ...fields, id, label, name })));
    }
    return written;
  }

  /** The stock on hand also covers paid orders, which could not be fulfilled otherwise. */
  async setSaleable(ctx: RequestContext, variantId: ID, units: number): Promise<void> {
    const location = await this.stockLocations.defaultStockLocation(ctx);
    const levels = await this.stockLevels.getLockedStockLevelsForVariant(ctx, variantId);
    const allocated = levels.reduce((sum, level) => sum + level.stockAllocated, 0);
    const level = { stockLocationId: location.id, stockOnHand: units + allocated };
    await this.stockMovements.adjustProductVariantStock(ctx, variantId, [level]);
  }

  private async update(
    ctx: RequestContext,
    before: WrittenVariant,
    terms: Terms,
    stock: number,
  ): Promise<WrittenVariant> {
    const current = await this.variants.findOne(ctx, before.id);
    if (!current) return before;

    const enabled = keepHidden(current.enabled, before.enabled, terms.price !== null);
    const name = keepEdit<string>(current.name, before.name, fitted(`${terms.name} ${before.label}`));
    const price = keepEdit(current.listPrice, before.price, terms.price ?? before.price);
    const changes = {
      ...(enabled.value !== current.enabled && { enabled: enabled.value }),
      ...(name.value !== current.name && { translations: [{ languageCode: ctx.languageCode, name: name.value }] }),
      ...(price.value !== current.listPrice && { price: price.value }),
    };
    await this.setSaleable(ctx, before.id, enabled.value ? stock : 0);
    if (Object.keys(changes).length > 0) await this.variants.update(ctx, [{ id: before.id, ...changes }]);
    return { ...before, enabled: enabled.written, name: name.written, price: price.written };
  }
}
