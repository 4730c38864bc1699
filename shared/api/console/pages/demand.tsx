import { api, reply } from "../api/client";
import { readSellers } from "../api/lists";
import type { Seller, Weight } from "../api/types";
import { decimal } from "../language/format";
import { t } from "../language/language";
import { LookedUpProduct } from "../parts/products";
import { SetWeightButton, UploadWeightsButton, whyWeightsAreIdle } from "../parts/weights";
import { hrefOf, type PageProps } from "../state/address";
import { useLive } from "../state/live";
import { usePaged } from "../state/paging";
import { FilterForm, SellerFilter } from "../ui/filters";
import { Card, Empty, Heading, Notice } from "../ui/layout";
import { Pager, Table, actionsColumn, type Column } from "../ui/table";
import { LinkButton } from "../ui/text";

const COLUMNS: Column<Weight>[] = [
  [t("common.product"), ({ itemNo }) => <LookedUpProduct itemNo={itemNo} />, "wide"],
  [t("common.itemNumber"), ({ itemNo }) => itemNo, "number"],
  [t("common.weight"), ({ weight }) => decimal(weight), "number"],
  actionsColumn((row) => (
    <SetWeightButton
      label={t("common.change")}
      aria-label={t("demand.changeWeightItem", { itemNo: row.itemNo })}
      known={row}
    />
  )),
];

function Weights({ seller }: { seller: Seller }) {
  const id = seller.sellerId;
  const paged = usePaged("weights", (cursor) =>
    reply(api.GET("/v1/sellers/{id}/demand", { params: { path: { id }, query: { limit: 20, cursor } } })),
  );
  if (!paged) return null;
  const idle = whyWeightsAreIdle(seller);
  const empty = <Empty title={t("demand.noWeightsSet")}>{t("demand.everyProductSeller")}</Empty>;
  return (
    <>
      {idle && (
        <Notice tone="warn" title={t("demand.theseWeightsSteer")} detail={idle}>
          <LinkButton href={hrefOf(`sellers/${id}`)} label={t("common.openSeller")} />
        </Notice>
      )}
      <Card title={t("demand.weights")} detail={t("demand.productsNotListed")}>
        <Table rows={paged.page.items} keyOf={(row) => row.itemNo} columns={COLUMNS} empty={empty} />
        <Pager of={paged} />
      </Card>
    </>
  );
}

export function DemandPage({ query }: PageProps) {
  // Weights matter only to adaptive sellers, so those come first.
  const sellers = useLive("sellers", readSellers)?.toSorted(
    (one, other) => Number(other.mode === "adaptive") - Number(one.mode === "adaptive"),
  );
  if (!sellers) return null;
  const chosen = query.get("seller") ?? sellers[0]?.sellerId;
  const seller = sellers.find(({ sellerId }) => sellerId === chosen);
  return (
    <>
      <Heading title={t("common.demand")} detail={t("demand.yourShopViews")}>
        <SetWeightButton label={t("common.setWeight")} />
        <UploadWeightsButton />
      </Heading>
      {chosen && (
        <FilterForm defaults={{ seller: chosen }}>
          <SellerFilter sellers={sellers} chosen={chosen} />
        </FilterForm>
      )}
      {seller ? (
        <Weights key={chosen} seller={seller} />
      ) : (
        <Card>
          <Empty title={chosen ? t("demand.noSuchSeller") : t("common.noSellersYet")}>
            <a href={hrefOf("sellers")}>{t("demand.seeSellers")}</a>
          </Empty>
        </Card>
      )}
    </>
  );
}
