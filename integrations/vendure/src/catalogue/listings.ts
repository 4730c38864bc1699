import { Injectable } from "@nestjs/common";
import { ID, RequestContext, TransactionalConnection } from "@vendure/core";
import { In, Not, Repository } from "typeorm";

import type { ProductVersion } from "../crawler/replies";
import { Listing } from "./listing.entity";

/** Keeps the latest word on each product. Every change is made in the caller's transaction. */
@Injectable()
export class Listings {
  constructor(private readonly connection: TransactionalConnection) {}

  table(ctx?: RequestContext): Repository<Listing> {
    return this.connection.getRepository(ctx, Listing);
  }

  ofProducts(ctx: RequestContext, productIds: ID[]): Promise<Listing[]> {
    return this.table(ctx).findBy({ productId: In(productIds) });
  }

  /** Makes other writers wait until the transaction ends. An update does that in every database. */
  async lock(ctx: RequestContext, itemNo: string | number): Promise<Listing | null> {
    const where = { itemNo: String(itemNo) };
    await this.table(ctx).update(where, { updatedAt: new Date() });
    return this.table(ctx).findOneBy(where);
  }

  async keepIfNewer(ctx: RequestContext, news: ProductVersion): Promise<void> {
    const known = await this.lock(ctx, news.product.itemNo);
    if (!known || news.version > Number(known.version)) {
      await this.keep(ctx, news, known);
    }
  }

  /** Whatever its version: a crawler that was installed afresh counts from 1 again. */
  async keepCopied(ctx: RequestContext, news: ProductVersion, copy: number): Promise<void> {
    await this.keep(ctx, news, await this.lock(ctx, news.product.itemNo), copy);
  }

  /** The catalogue no longer has them, and the events that said so are gone. */
  async withdrawNotCopied(ctx: RequestContext, copy: number): Promise<void> {
    for (const { itemNo } of await this.table(ctx).find({ select: { itemNo: true }, where: { copy: Not(copy) } })) {
      const listing = await this.lock(ctx, itemNo);
      if (listing?.product.offer) {
        await this.keep(ctx, { version: 0, product: { ...listing.product, offer: null } }, listing);
      }
    }
  }

  private async keep(ctx: RequestContext, news: ProductVersion, known: Listing | null, copy?: number): Promise<void> {
    const { product, version } = news;
    const fields = { itemNo: String(product.itemNo), version: String(version), product, writeAt: new Date() };
    await this.table(ctx).save(Object.assign(known ?? new Listing(), fields, copy !== undefined && { copy }));
  }
}
