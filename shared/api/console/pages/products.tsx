import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { operations } from "../../generated/openapi";
import { api, hasStatus, reply } from "../api/client";
import { readSellers, type ListPage } from "../api/lists";
import type { Seller, StoredProduct } from "../api/types";
import { t } from "../language/language";
import { explain, ruleText } from "../language/refusals";
import { ExportButtons } from "../parts/export";
import { ProductsTable } from "../parts/products";
import { hrefOf, type PageProps } from "../state/address";
import { useOnce } from "../state/live";
import { usePaged } from "../state/paging";
import { NumberField, SelectField, TextField } from "../ui/fields";
import { FilterForm, SellerFilter } from "../ui/filters";
import { Card, Empty, Heading } from "../ui/layout";
import { Pager } from "../ui/table";
import { Byline } from "../ui/text";

type Search = NonNullable<operations["search_products"]["parameters"]["query"]>;

/** A search may read the whole index, so it is not repeated with every refresh. */
const KEEP_RESULTS_MS = 60_000;
const MAX_PRICE = 1_000_000_000_000;

/** The values go as they are typed, and the API judges them. */
function searchOf(query: URLSearchParams): Search {
  const { q, seller: sellerId, brand, soldOut, minPrice, maxPrice, removed } = Object.fromEntries(query);
  return { q, sellerId, brand, soldOut, minPrice, maxPrice, removed } as Search;
}

/** A refusal is part of the result, since an error page would take away the form in which the search can be mended. */
async function readResults(search: Search, cursor?: string): Promise<ListPage<StoredProduct> & { refusal?: VNode }> {
  if (search.maxPrice && Number(search.minPrice) > Number(search.maxPrice))
    return { items: [], refusal: <Empty title={t("products.lowestPriceAbove")} /> };
  try {
    return await reply(api.GET("/v1/products", { params: { query: { ...search, limit: 20, cursor } } }));
  } catch (error) {
    if (hasStatus(error, 0) || hasStatus(error, 401)) throw error;
    return { items: [], refusal: <Empty title={t("products.searchCouldNot")}>{explain(error)}</Empty> };
  }
}

function NothingFound({ query }: { query: URLSearchParams }) {
  if (!query.size)
    return (
      <Empty title={t("products.noProductsYet")}>
        <a href={hrefOf("sellers")}>{t("common.theyAppearOnce")}</a>
      </Empty>
    );
  const links = [
    !query.has("removed") && (
      <a href={hrefOf("products", { ...Object.fromEntries(query), removed: "true" })}>
        {t("products.searchRemovedProducts")}
      </a>
    ),
    <a href={hrefOf("products")}>{t("products.clearFilters")}</a>,
  ];
  return (
    <Empty title={t("products.noProductsFound")}>
      {t("products.everyWordMust")} <Byline parts={links} />
    </Empty>
  );
}

function SearchFields({ sellers, query }: { sellers: Seller[]; query: URLSearchParams }) {
  const upTo = (max: number) => ({ pattern: `.{0,${max}}`, rule: ruleText({ kind: "atMostCharacters", max }) });
  return (
    <>
      <div class="field-row">
        <TextField
          label={t("common.search")}
          name="q"
          type="search"
          {...upTo(500)}
          placeholder={t("products.nameBrandModel")}
        />
        <button class="primary">{t("common.search")}</button>
      </div>
      <SellerFilter sellers={sellers} chosen={query.get("seller")} allowsAll />
      <TextField label={t("common.brand")} name="brand" {...upTo(200)} placeholder={t("products.wholeNameCode")} />
      <NumberField label={t("products.lowestPrice")} name="minPrice" min={0} max={MAX_PRICE} placeholder="₩" />
      <NumberField label={t("products.highestPrice")} name="maxPrice" min={0} max={MAX_PRICE} placeholder="₩" />
      <SelectField
        label={t("common.stock")}
        name="soldOut"
        choices={[
          ["", t("common.any")],
          ["false", t("common.inStock")],
          ["true", t("common.soldOut")],
        ]}
      />
      <SelectField
        label={t("products.catalogue")}
        name="removed"
        choices={[
          ["", t("products.current")],
          ["true", t("common.removed")],
        ]}
      />
    </>
  );
}

export function ProductsPage({ query }: PageProps) {
  const [edition, setEdition] = useState(0);
  const search = searchOf(query);
  const sellers = useOnce("sellers", readSellers);
  const paged = usePaged(`products ${query}`, (cursor) => readResults(search, cursor), {
    keepMs: KEEP_RESULTS_MS,
    edition,
  });
  if (!sellers || !paged) return null;
  const { items, refusal } = paged.page;
  return (
    <>
      <Heading title={t("common.products")} detail={t("products.searchInKorean")} />
      <FilterForm kind="product-filters" onRepeat={() => setEdition(edition + 1)}>
        <SearchFields sellers={sellers} query={query} />
      </FilterForm>
      <Card
        title={query.get("removed") === "true" ? t("common.removedProducts") : t("products.results")}
        actions={items.length > 0 && <ExportButtons name="products" filters={search} />}
      >
        <ProductsTable products={items} empty={refusal ?? <NothingFound query={query} />} showsSeller />
        <Pager of={paged} />
      </Card>
    </>
  );
}
