// A product's real state, and the tables of products and of options.

import type { ComponentChildren } from "preact";
import { readProduct } from "../api/lists";
import type { Offer, ProductOption, StoredProduct, Withheld } from "../api/types";
import { whole, won } from "../language/format";
import { t } from "../language/language";
import { WHY_UNLISTED, WHY_WITHHELD, nameIn } from "../language/names";
import { hrefOf } from "../state/address";
import { useLookup } from "../state/lookups";
import { Badge, Empty, Notice, TwoLines, type Tone } from "../ui/layout";
import { Table, type Column } from "../ui/table";
import { Byline, Clamped, LinkButton, ProductLink, SellerLink, Time } from "../ui/text";

interface Caveat {
  tone: Tone;
  label: string;
  meaning: string;
  isHold?: boolean;
}

function heldPriceMeaning({ removed, listed, price }: StoredProduct, held: number) {
  const shown = won(held);
  if (removed) return t("products.backOnMarketplace", { shown });
  if (held > price || !listed) return t("products.marketplaceShowsShown", { shown });
  return t("products.marketplaceShowsShownYour", { shown, kept: won(price) });
}

/** Everything that stands between a product and a plain "on sale". */
function caveatsOf(product: StoredProduct): Caveat[] {
  const { removed, removalHeld, listed, unlistedReason, missing, heldPrice, failing, stale } = product;
  const held: Caveat | false = heldPrice != null && {
    tone: "warn",
    label: t("common.priceHeld"),
    meaning: heldPriceMeaning(product, heldPrice),
    isHold: true,
  };
  const why = nameIn(WHY_UNLISTED, unlistedReason ?? "missing");
  const all: (Caveat | false)[] = removed
    ? [{ tone: "bad", label: t("common.removed"), meaning: t("products.yourShopWas") }, held]
    : [
        removalHeld && {
          tone: "warn",
          label: t("products.removalHeld"),
          meaning: t("products.vanishedFromMarketplace"),
          isHold: true,
        },
        !listed && { tone: "warn", label: t("common.unlisted"), meaning: t("products.whyYourShop", { why }) },
        listed &&
          missing &&
          !removalHeld && { tone: "warn", label: t("products.missing"), meaning: t("products.sellerLatestListing") },
        held,
        failing && { tone: "bad", label: t("products.cannotRead"), meaning: t("products.marketplaceLatestAnswer") },
        stale && { tone: "warn", label: t("products.oldValueKept"), meaning: t("products.partMarketplaceLatest") },
      ];
  return all.flatMap((caveat) => caveat || []);
}

/** The offer's other reasons show already as the product's own state. */
const OFFER_REASONS: Withheld[] = ["sellerInactive", "hidden", "excluded", "noMargin", "belowCost"];

export function Availability({ product }: { product: StoredProduct }) {
  const badges: Pick<Caveat, "tone" | "label">[] = caveatsOf(product);
  const withheld = product.offer?.withheld;
  if (product.soldOut && !product.removed) badges.push({ tone: "warn", label: t("common.soldOut") });
  else if (withheld === "soldOut") badges.push({ tone: "warn", label: t("products.noneLeftOffer") });
  if (withheld && OFFER_REASONS.includes(withheld)) badges.push({ tone: "warn", label: WHY_WITHHELD[withheld] });
  if (!badges.length) badges.push({ tone: "good", label: t("common.onSale") });
  return (
    <span class="badges">
      {badges.map(({ tone, label }) => (
        <Badge key={label} tone={tone}>
          {label}
        </Badge>
      ))}
    </span>
  );
}

export function StateNotices({ product }: { product: StoredProduct }) {
  return (
    <>
      {caveatsOf(product).map(({ tone, label, meaning, isHold }) => (
        <Notice key={label} tone={tone} title={`${label}.`} detail={meaning}>
          {isHold && <LinkButton href={hrefOf("holds")} label={t("products.reviewHolds")} />}
        </Notice>
      ))}
    </>
  );
}

/** For a row that has only the number. */
export function LookedUpProduct({ itemNo }: { itemNo: number }) {
  return <ProductLink itemNo={itemNo} name={useLookup(itemNo, () => readProduct(itemNo))?.name} />;
}

interface ProductsTableProps {
  products: StoredProduct[];
  empty: ComponentChildren;
  showsSeller?: boolean;
}

export function ProductsTable({ products, empty, showsSeller }: ProductsTableProps) {
  const name = ({ itemNo, name, brand, sellerId }: StoredProduct) => (
    <TwoLines second={<Byline brand={brand} parts={[itemNo, showsSeller && <SellerLink id={sellerId} />]} />}>
      <ProductLink itemNo={itemNo} name={name} />
    </TwoLines>
  );
  const offerColumn: Column<StoredProduct> = [t("common.shopPrice"), ({ offer }) => won(offer?.price), "number"];
  const columns: Column<StoredProduct>[] = [
    [t("common.product"), name, "wide"],
    [
      t("common.price"),
      ({ price, heldPrice }) => (
        <TwoLines second={heldPrice != null && t("products.priceHeld", { price: won(heldPrice) })}>
          {won(price)}
        </TwoLines>
      ),
      "number",
    ],
    ...(products.some(({ offer }) => offer) ? [offerColumn] : []),
    [t("common.stock"), ({ totalStock }) => whole(totalStock), "number"],
    [t("common.state"), (product) => <Availability product={product} />],
    [t("common.stockRead"), (product) => <Time at={product.stockCheckedAt} />, "number"],
  ];
  return <Table rows={products} keyOf={(product) => product.itemNo} columns={columns} empty={empty} />;
}

export function OptionsTable({ options, offer }: { options: ProductOption[]; offer?: Offer | null }) {
  const offered = ({ optionNo }: ProductOption) =>
    whole(offer?.options.find((option) => option.optionNo === optionNo)?.stock);
  const columns: Column<ProductOption>[] = [
    [t("common.colour"), ({ color }) => <Clamped text={color} />, "text"],
    [
      t("common.size"),
      ({ size, sizeGuide }) => (
        <TwoLines second={sizeGuide && <Clamped text={sizeGuide} />}>
          <Clamped text={size} />
        </TwoLines>
      ),
      "text",
    ],
    [t("products.optionNumber"), (option) => option.optionNo],
    [
      t("common.stock"),
      ({ stock }) => (stock ? whole(stock) : <Badge tone="warn">{t("common.soldOut")}</Badge>),
      "number",
    ],
  ];
  if (offer) columns.push([t("common.shopStock"), offered, "number"]);
  return (
    <Table
      rows={options}
      keyOf={(option) => option.optionNo}
      columns={columns}
      empty={<Empty title={t("common.noOptions")} />}
    />
  );
}
