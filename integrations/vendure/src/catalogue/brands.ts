import { Injectable } from "@nestjs/common";
import { normalizeString } from "@vendure/common/lib/normalize-string";
import {
  Facet,
  FacetService,
  FacetValue,
  FacetValueService,
  ID,
  LanguageCode,
  RequestContext,
  TransactionalConnection,
} from "@vendure/core";

import type { CrawledProduct } from "../crawler/replies";
import { fitted } from "./names";

const FACET_CODE = "brand";

/** Brands are values of the facet `brand`. One that the shop has already, under the same code, is used. */
@Injectable()
export class Brands {
  constructor(
    private readonly connection: TransactionalConnection,
    private readonly facets: FacetService,
    private readonly values: FacetValueService,
  ) {}

  async idOf(ctx: RequestContext, product: CrawledProduct): Promise<ID | null> {
    const name = product.brand ?? product.brandNameKr;
    const code = name && fitted(normalizeString(name, "-"));
    if (!code) return null;

    const facet = await this.facet(ctx);
    const known = await this.connection.getRepository(ctx, FacetValue).findOneBy({ code, facetId: facet.id });
    if (known) return known.id;

    const { languageCode } = ctx;
    const shown = (languageCode === LanguageCode.ko && product.brandNameKr) || name;
    return (await this.values.create(ctx, facet, { code, translations: [{ languageCode, name: fitted(shown) }] })).id;
  }

  private async facet(ctx: RequestContext): Promise<Facet> {
    const { languageCode } = ctx;
    const translations = [{ languageCode, name: languageCode === LanguageCode.ko ? "브랜드" : "Brand" }];
    const known = await this.connection.getRepository(ctx, Facet).findOneBy({ code: FACET_CODE });
    return known ?? this.facets.create(ctx, { code: FACET_CODE, isPrivate: false, translations });
  }
}
