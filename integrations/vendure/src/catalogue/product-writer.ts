import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";

import { Injectable } from "@nestjs/common";
import {
  LanguageCode,
  Logger,
  Product,
  ProductOptionGroupService,
  ProductService,
  RequestContext,
  TransactionalConnection,
  Translated,
} from "@vendure/core";
import { IsNull, LessThanOrEqual, Not } from "typeorm";

import { describe } from "../errors";
import { LOG_CONTEXT } from "../options";
import { SalesChannel } from "../sales-channel";
import { Brands } from "./brands";
import { Listing, Written } from "./listing.entity";
import { Listings } from "./listings";
import { fitted } from "./names";
import { assetIdsOf, missingPictures } from "./pictures";
import { isOnSale } from "./sizes";
import { keepEdit, keepHidden } from "./staff-edits";
import { VariantWriter } from "./variant-writer";

const RETRY_MS = 30_000;

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("base64");
}

/** Brings the shop's products in line with their listings. Each is one transaction, so a kill leaves no half of one. */
@Injectable()
export class ProductWriter {
  constructor(
    private readonly connection: TransactionalConnection,
    private readonly products: ProductService,
    private readonly optionGroups: ProductOptionGroupService,
    private readonly channel: SalesChannel,
    private readonly listings: Listings,
    private readonly brands: Brands,
    private readonly variants: VariantWriter,
  ) {}

  /** Says whether there was one to write. A product that is in the shop already goes before a new one. */
  async writeNext(): Promise<boolean> {
    const table = this.listings.table();
    const writeAt = LessThanOrEqual(new Date());
    const oldest = { select: { id: true, itemNo: true, writeAt: true }, order: { writeAt: "ASC" } } as const;
    const next =
      (await table.findOne({ ...oldest, where: { writeAt, productId: Not(IsNull()) } })) ??
      (await table.findOne({ ...oldest, where: { writeAt } }));
    if (!next) return false;

    const ctx = await this.channel.context();
    try {
      await this.write(ctx, next.itemNo);
    } catch (error) {
      Logger.error(`Item ${next.itemNo} could not be written, and is tried again: ${describe(error)}`, LOG_CONTEXT);
      await table.update(next.id, { writeAt: new Date(Date.now() + RETRY_MS) });
    }
    return true;
  }

  write(outerCtx: RequestContext, itemNo: string): Promise<void> {
    return this.connection.withTransaction(outerCtx, async (ctx) => {
      const listing = await this.listings.lock(ctx, itemNo);
      if (!listing?.writeAt) return;

      const price = this.priceOf(listing);
      if (listing.productId === null && price !== null) await this.createHidden(ctx, listing);
      // One that staff have deleted is not found, and stays deleted.
      const product =
        listing.productId && (await this.products.findOne(ctx, listing.productId, ["assets", "facetValues"]));
      if (product && listing.written) {
        listing.written = await this.update(ctx, listing, listing.written, product, price);
        if (price !== null && missingPictures(listing).length > 0) listing.fetchPicturesAt ??= new Date();
      }
      listing.writeAt = null;
      await this.listings.table(ctx).save(listing);
    });
  }

  /** Null unless it can be sold. */
  private priceOf({ itemNo, product }: Listing): number | null {
    const won = product.offer?.price;
    if (!won || !isOnSale(product)) return null;
    const price = this.channel.amountOf(won);
    if (price === null) {
      Logger.warn(`Item ${itemNo} is not sold: ₩${won} needs a BigIntMoneyStrategy`, LOG_CONTEXT);
    }
    return price;
  }

  private async createHidden(ctx: RequestContext, listing: Listing): Promise<void> {
    const { languageCode } = ctx;
    const code = `mustit-${listing.itemNo}`;
    const name = fitted(listing.product.offer?.name ?? code);
    const product = await this.products.create(ctx, {
      enabled: false,
      translations: [{ languageCode, name, slug: code, description: "" }],
    });
    // One group for colour and size together, since Vendure wants every variant to have a value in every group.
    const group = await this.optionGroups.create(ctx, {
      code,
      translations: [{ languageCode, name: languageCode === LanguageCode.ko ? "옵션" : "Option" }],
    });
    await this.products.addOptionGroupToProduct(ctx, product.id, group.id);
    listing.productId = product.id;
    listing.written = {
      enabled: false,
      name,
      descriptionDigest: digestOf(""),
      brandId: null,
      assetIds: [],
      optionGroupId: group.id,
      variants: [],
    };
  }

  private async update(
    ctx: RequestContext,
    listing: Listing,
    before: Written,
    product: Translated<Product>,
    price: number | null,
  ): Promise<Written> {
    const description = listing.product.description ?? "";
    const facetValueIds = product.facetValues.map((value) => value.id);
    const current = {
      enabled: product.enabled,
      name: product.name,
      descriptionDigest: digestOf(product.description),
      brandId: facetValueIds.find((id) => id === before.brandId) ?? null,
      assetIds: product.assets.toSorted((a, b) => a.position - b.position).map((asset) => asset.assetId),
    };
    const enabled = keepHidden(current.enabled, before.enabled, price !== null);
    const name = keepEdit(current.name, before.name, fitted(listing.product.offer?.name ?? before.name));
    const digest = keepEdit(current.descriptionDigest, before.descriptionDigest, digestOf(description));
    const brand = keepEdit(current.brandId, before.brandId, await this.brands.idOf(ctx, listing.product));
    const assets = keepEdit(current.assetIds, before.assetIds, assetIdsOf(listing) ?? before.assetIds);

    // A disabled product still passes checkout from an open cart. Its disabled variants do not.
    const terms = { name: name.value, price: enabled.value ? price : null };
    const variants = await this.variants.write(ctx, listing, before, product.id, terms);

    const text = {
      ...(name.value !== current.name && { name: name.value }),
      ...(digest.value !== current.descriptionDigest && { description }),
    };
    const otherValueIds = facetValueIds.filter((id) => id !== current.brandId);
    const hasOwnCover = product.featuredAssetId != null && product.featuredAssetId !== before.assetIds[0];
    const changes = {
      ...(enabled.value !== current.enabled && { enabled: enabled.value }),
      ...(Object.keys(text).length > 0 && { translations: [{ languageCode: ctx.languageCode, ...text }] }),
      ...(brand.value !== current.brandId && { facetValueIds: otherValueIds.concat(brand.value ?? []) }),
      ...(!isDeepStrictEqual(assets.value, current.assetIds) && {
        assetIds: assets.value,
        featuredAssetId: hasOwnCover ? undefined : assets.value[0],
      }),
    };
    if (Object.keys(changes).length > 0) await this.products.update(ctx, { id: product.id, ...changes });

    return {
      ...before,
      enabled: enabled.written,
      name: name.written,
      descriptionDigest: digest.written,
      brandId: brand.written,
      assetIds: assets.written,
      variants,
    };
  }
}
