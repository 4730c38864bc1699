import { useState } from "preact/hooks";
import { hasStatus } from "../api/client";
import { readPrices } from "../api/history";
import { readHistory, readProduct } from "../api/lists";
import type { StoredEvent, StoredProduct } from "../api/types";
import { dateTime, decimal, NONE, whole, won } from "../language/format";
import { t } from "../language/language";
import { FIELD_NAMES, nameIn, SHIPPING_TYPES } from "../language/names";
import { askCheck, CheckDetails, checkOutcome, type AskedCheck } from "../parts/checks";
import { RefreshButton } from "../parts/crawling";
import { categoryPath } from "../parts/differences";
import { EventSummary } from "../parts/events";
import { OfferCard } from "../parts/offer";
import { Availability, OptionsTable, StateNotices } from "../parts/products";
import { readRefresh, RefreshNotice } from "../parts/refresh";
import { SetWeightButton } from "../parts/weights";
import { hrefOf, type PageProps } from "../state/address";
import { useLive, useOnce } from "../state/live";
import { usePaged } from "../state/paging";
import { useRemembered } from "../state/place";
import { disarmed } from "../text/marks";
import { ActionButton } from "../ui/buttons";
import { PriceChart } from "../ui/charts";
import { Card, Empty, Fact, Facts, Figure, Figures, Heading, StatusBadge } from "../ui/layout";
import { Pager, Table, type Column } from "../ui/table";
import { Byline, Foreign, legibleName, LinkButton, MarketplaceLink, SellerLink, Time } from "../ui/text";

interface ProductProps {
  product: StoredProduct;
}

/** A longer name may be cut short in the title, so the details give it whole. */
const MAX_TITLE_LENGTH = 40;

function ProductFigures({ product }: ProductProps) {
  const { sellingPrice, originalPrice, discountRate, options } = product;
  const discount = [
    originalPrice && t("product.listPricePrice", { price: won(originalPrice) }),
    discountRate && t("product.rateOff", { rate: discountRate }),
  ];
  return (
    <Figures>
      <Figure label={t("common.price")} value={won(product.price)}>
        <Byline parts={discount} />
        {sellingPrice && <div>{t("product.beforeCouponsPrice", { price: won(sellingPrice) })}</div>}
      </Figure>
      <Figure label={t("common.stock")} value={whole(product.totalStock)}>
        {options.length ? t("product.inOption", { count: options.length }) : t("common.noOptions")}
      </Figure>
      <Figure label={t("product.priceRead")} value={<Time at={product.priceCheckedAt} />} />
      <Figure label={t("common.stockRead")} value={<Time at={product.stockCheckedAt} />} />
    </Figures>
  );
}

function PriceHistory({ product: { itemNo, version, priceCheckedAt, removed } }: ProductProps) {
  const points = useOnce(String(version), () => readPrices(itemNo));
  const title = t("product.priceHistory");
  if (!points) return null;
  if (!points[0])
    return (
      <Card title={title}>
        <Empty title={t("product.noHistoryKept")} />
      </Card>
    );
  const prices = points.flatMap(({ price }) => price ?? []);
  const count = prices.filter((price, index) => index > 0 && price !== prices[index - 1]).length;
  return (
    <Card title={title} detail={t("product.changeSinceTime", { count, time: dateTime(points[0].time) })}>
      <PriceChart points={points} until={removed ? Date.now() : Date.parse(priceCheckedAt ?? "") || 0} />
    </Card>
  );
}

function Details({ product }: ProductProps) {
  const { itemNo, name, shipping, demand } = product;
  const type = shipping.type && `${nameIn(SHIPPING_TYPES, shipping.type)} (${shipping.type})`;
  const fee = shipping.fee === 0 ? t("product.free") : shipping.fee && won(shipping.fee);
  return (
    <Card title={t("product.details")}>
      <Facts>
        {name.length > MAX_TITLE_LENGTH && (
          <Fact label={t("product.wholeName")}>
            <Foreign text={name} />
          </Fact>
        )}
        <Fact label={FIELD_NAMES.brandNameKr}>
          <Foreign text={product.brandNameKr} />
        </Fact>
        <Fact label={FIELD_NAMES.brandCode}>{product.brandCode}</Fact>
        <Fact label={t("product.category")}>
          <Foreign text={categoryPath(product.categories)} />
        </Fact>
        <Fact label={FIELD_NAMES.categoryKey}>
          <Foreign text={product.categoryKey} />
        </Fact>
        <Fact label={FIELD_NAMES.catalogId}>{product.catalogId}</Fact>
        <Fact label={FIELD_NAMES.origin}>
          <Foreign text={product.origin} />
        </Fact>
        <Fact label={FIELD_NAMES.condition}>
          <Foreign text={product.condition} />
        </Fact>
        <Fact label={FIELD_NAMES["shipping.type"]}>
          <Foreign text={[type, fee].filter(Boolean).join(", ")} />
        </Fact>
        <Fact label={FIELD_NAMES["shipping.feeType"]}>
          <Foreign text={shipping.feeType} />
        </Fact>
        <Fact label={FIELD_NAMES["shipping.deliveryText"]}>
          <Foreign text={shipping.deliveryText} />
        </Fact>
        <Fact label={FIELD_NAMES["shipping.customsDuty"]}>
          {shipping.customsDuty == null ? NONE : shipping.customsDuty ? t("product.yes") : t("product.no")}
        </Fact>
        <Fact label={FIELD_NAMES.images}>{whole(product.images.length)}</Fact>
        <Fact label={t("product.version")}>{product.version}</Fact>
        <Fact label={t("product.demandWeight")}>
          {decimal(demand)}{" "}
          {!product.removed && (
            <SetWeightButton
              label={t("common.change")}
              aria-label={t("product.changeWeight")}
              known={{ itemNo, weight: demand }}
            />
          )}
        </Fact>
      </Facts>
    </Card>
  );
}

/** A delivery's status is that of the destination in the settings. */
function EventHistory({ itemNo, showsDelivery }: { itemNo: number; showsDelivery: boolean }) {
  const paged = usePaged("history", (cursor) => readHistory(itemNo, 10, cursor));
  if (!paged) return null;
  const delivery: Column<StoredEvent> = [t("product.delivery"), (event) => <StatusBadge status={event.status} />];
  const columns: Column<StoredEvent>[] = [
    [t("common.whatChanged"), (event) => <EventSummary event={event} />, "wide"],
    [t("product.version"), (event) => event.data.version, "number"],
    ...(showsDelivery ? [delivery] : []),
    [t("common.when"), (event) => <Time at={event.timestamp} />, "number"],
  ];
  return (
    <Card title={t("product.history")}>
      <Table
        rows={paged.page.items}
        keyOf={(event) => event.id}
        columns={columns}
        empty={<Empty title={t("product.noEventsKept")} />}
      />
      <Pager of={paged} />
    </Card>
  );
}

function Description({ product: { description } }: ProductProps) {
  if (!description)
    return (
      <Card title={FIELD_NAMES.description}>
        <Empty title={t("product.noDescription")} />
      </Card>
    );
  return (
    <Card title={FIELD_NAMES.description} detail={t("product.sellerHtmlShown")}>
      <pre class="source" lang="ko" tabIndex={0}>
        {disarmed(description)}
      </pre>
    </Card>
  );
}

function ProductNotFound({ id }: { id: string }) {
  const detail = t("product.crawlerHasNot");
  return (
    <Heading title={t("product.productNotFound")} detail={detail}>
      <LinkButton href={hrefOf("products", { q: id })} label={t("product.searchProducts")} />
    </Heading>
  );
}

async function readPage(id: string, refreshId: string | undefined) {
  // First, so that the page never says "refreshed" above the old values.
  const refreshState = refreshId ? await readRefresh(refreshId) : undefined;
  try {
    return { refreshState, product: await readProduct(Number(id)) };
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    return {};
  }
}

export function ProductPage({ id, status }: PageProps) {
  const [refreshId, setRefreshId] = useRemembered<string>("refresh");
  /** A check is shown until the product has moved on from the version that it left. */
  const [checked, setChecked] = useState<{ check: AskedCheck; version: number }>();
  const data = useLive(`${id} ${refreshId}`, () => readPage(id, refreshId));
  if (!data) return null;
  const { product, refreshState } = data;
  if (!product) return <ProductNotFound id={id} />;
  const { itemNo, removed } = product;

  async function checkNow() {
    const check = await askCheck(itemNo);
    setChecked({ check, version: (await readProduct(itemNo)).version });
    return checkOutcome(check);
  }
  const detail = (
    <>
      <Availability product={product} />{" "}
      <Byline brand={product.brand} parts={[itemNo, <SellerLink id={product.sellerId} />]} />
    </>
  );
  return (
    <>
      <Heading title={legibleName(product.name, itemNo)} isForeign detail={detail}>
        <MarketplaceLink url={product.url} label={t("product.openOnMarketplace")} />
        {!removed && <ActionButton label={t("product.checkNow")} needs="shop" action={checkNow} />}
        {!removed && <RefreshButton itemNo={itemNo} onStart={(run) => setRefreshId(run.executionId)} />}
      </Heading>
      <div class="stack" role="group" aria-label={t("common.state")}>
        <StateNotices product={product} />
      </div>
      <div class="stack" role="group" aria-label={t("common.refresh")}>
        {refreshState && <RefreshNotice state={refreshState} />}
      </div>
      {checked && product.version <= checked.version && (
        <Card title={t("product.check")}>
          <CheckDetails check={checked.check} />
        </Card>
      )}
      <ProductFigures product={product} />
      <OfferCard product={product} />
      <PriceHistory product={product} />
      <div class="columns">
        <Card title={t("product.options")}>
          <OptionsTable options={product.options} offer={product.offer} />
        </Card>
        <Details product={product} />
      </div>
      <EventHistory itemNo={itemNo} showsDelivery={status.deliveries.hasDestination} />
      <Description product={product} />
    </>
  );
}
