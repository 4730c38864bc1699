import { Readable } from "node:stream";

import { Inject, Injectable } from "@nestjs/common";
import { AssetService, ID, isGraphQlErrorResult, Logger, TransactionalConnection } from "@vendure/core";
import { LessThanOrEqual } from "typeorm";

import { describe } from "../errors";
import { LOG_CONTEXT, SETTINGS, Settings } from "../options";
import { SalesChannel } from "../sales-channel";
import { download, PictureFile } from "./download";
import { Listing } from "./listing.entity";
import { Listings } from "./listings";

const MAX_PICTURES = 20;
const RETRY_MS = 10 * 60_000;

function wantedPictures({ product }: Listing): string[] {
  return [...new Set(product.images)].slice(0, MAX_PICTURES);
}

export function missingPictures(listing: Listing): string[] {
  return wantedPictures(listing).filter((address) => !listing.pictures?.some((known) => known.address === address));
}

/** Null while all are still to come, so that a product keeps its old pictures until it has new ones. */
export function assetIdsOf(listing: Listing): ID[] | null {
  const assetIds = wantedPictures(listing).flatMap(
    (address) => listing.pictures?.find((known) => known.address === address)?.assetId ?? [],
  );
  return assetIds.length === 0 && missingPictures(listing).length > 0 ? null : assetIds;
}

/** Makes each picture an asset, once. The product writer then shows them. */
@Injectable()
export class Pictures {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly connection: TransactionalConnection,
    private readonly assets: AssetService,
    private readonly channel: SalesChannel,
    private readonly listings: Listings,
  ) {}

  /** Fetches those of one product, and says whether there was one. */
  async fetchNext(): Promise<boolean> {
    const listing = await this.listings
      .table()
      .findOne({ where: { fetchPicturesAt: LessThanOrEqual(new Date()) }, order: { fetchPicturesAt: "ASC" } });
    if (!listing) return false;

    let retryAt: Date | undefined;
    for (const address of missingPictures(listing)) {
      try {
        const source = URL.canParse(address) ? this.settings.pictureSource(new URL(address)) : null;
        await this.keep(listing.itemNo, address, source && (await download(source)));
      } catch (error) {
        Logger.warn(`A picture of item ${listing.itemNo} is tried again later: ${describe(error)}`, LOG_CONTEXT);
        retryAt = new Date(Date.now() + RETRY_MS);
      }
    }
    // The writer asks again if the pictures have changed meanwhile.
    await this.listings.table().update(listing.id, { fetchPicturesAt: retryAt ?? null, writeAt: new Date() });
    return true;
  }

  private async keep(itemNo: string, address: string, file: PictureFile | null): Promise<void> {
    await this.connection.withTransaction(await this.channel.context(), async (ctx) => {
      const listing = await this.listings.lock(ctx, itemNo);
      if (!listing || !missingPictures(listing).includes(address)) return;

      const pictures = listing.pictures ?? [];
      const name = `mustit-${itemNo}-${pictures.length + 1}.${file?.extension}`;
      const asset = file && (await this.assets.createFromFileStream(Readable.from(file.bytes), name, ctx));
      const assetId = asset && !isGraphQlErrorResult(asset) ? asset.id : null;
      await this.listings.table(ctx).update(listing.id, { pictures: [...pictures, { address, assetId }] });
    });
  }
}
