import { DeepPartial, EntityId, ID, VendureEntity } from "@vendure/core";
import { Column, Entity, Index } from "typeorm";

import type { CrawledProduct } from "../crawler/replies";

/** What the plugin last wrote. A field that differs from it was changed by staff. */
export interface Written {
  enabled: boolean;
  name: string;
  descriptionDigest: string;
  brandId: ID | null;
  assetIds: ID[];
  optionGroupId: ID;
  variants: WrittenVariant[];
}

export interface WrittenVariant {
  id: ID;
  label: string;
  enabled: boolean;
  name: string;
  price: number;
}

export interface Picture {
  address: string;
  /** Null if what is there is no picture. */
  assetId: ID | null;
}

/**
 * One of the crawler's products, and the shop's product that stands for it. It is a table of its own, not custom
 * fields, so that the database refuses a second product for an item, and a product that staff duplicate is theirs.
 */
@Entity("mustit_listing")
export class Listing extends VendureEntity {
  constructor(input?: DeepPartial<Listing>) {
    super(input);
  }

  /** Text, as is `version`, because databases disagree on 64-bit numbers. */
  @Column({ unique: true })
  itemNo!: string;

  @Column()
  version!: string;

  @Column("simple-json")
  product!: CrawledProduct;

  /** The latest copy of the catalogue that had it. */
  @Column({ default: 0 })
  copy!: number;

  /** Null until it first goes on sale. */
  @Index()
  @EntityId({ nullable: true })
  productId!: ID | null;

  @Column("simple-json", { nullable: true })
  written!: Written | null;

  @Column("simple-json", { nullable: true })
  pictures!: Picture[] | null;

  /** Null while the shop's product is up to date. */
  @Index()
  @Column({ type: Date, nullable: true })
  writeAt!: Date | null;

  /** Null while no picture is missing. */
  @Index()
  @Column({ type: Date, nullable: true })
  fetchPicturesAt!: Date | null;
}
