// Removals and steep prices that wait for a person. A confirmation passes only the list that was drawn with its button.

import { api, obstacleOf, reply } from "../api/client";
import type { Job, Schemas, Seller } from "../api/types";
import { won } from "../language/format";
import { t } from "../language/language";
import { PROBLEM_WORDS } from "../language/problems";
import { explain } from "../language/refusals";
import { usePaged } from "../state/paging";
import type { Action } from "../ui/buttons";
import { DialogButton, FormDialog } from "../ui/dialogs";
import { Card, TwoLines } from "../ui/layout";
import { Pager, Table, actionsColumn, type Column } from "../ui/table";
import { Clamped, ProductLink } from "../ui/text";
import { warning, type Outcome } from "../ui/toasts";
import { jobOutcome } from "./crawling";
import { PriceMoveBadge } from "./differences";

type HeldPrice = Schemas["HeldPrice"];
type HeldRemoval = Schemas["HeldRemoval"];

interface HoldProps {
  seller: Seller;
  title: string;
}

const PAGE_SIZE = 10;

/** `shown` is how many the user agreed to. */
async function confirmation(
  call: Promise<{ data?: Job }>,
  shown: number,
  done: (count: number) => string,
): Promise<Outcome> {
  try {
    const job = await reply(call);
    if (!job.done || job.count >= shown) return jobOutcome(done(job.count), job);
    const rest = t("holds.someChanged", { shown, rest: shown - job.count });
    return warning(`${done(job.count)} ${rest}`);
  } catch (error) {
    const obstacle = obstacleOf(error);
    if (obstacle?.kind !== "holdsChanged") throw error;
    return obstacle.now ? warning(explain(error)) : t("holds.holdHasEnded");
  }
}

function HeldRemovals({ seller: { sellerId: id, heldRemovals: count }, title }: HoldProps) {
  const paged = usePaged(`removals ${id}`, (cursor) =>
    reply(api.GET("/v1/sellers/{id}/removals", { params: { path: { id }, query: { limit: PAGE_SIZE, cursor } } })),
  );
  if (!paged) return null;
  const confirm = () => {
    const call = api.POST("/v1/sellers/{id}/removals/confirm", {
      params: { path: { id } },
      body: { expected: count, asOf: paged.asOf },
    });
    return confirmation(call, count, (count) => t("holds.removedProduct", { count }));
  };
  const button = (
    <DialogButton label={t("holds.confirmRemovals")} class="danger">
      <FormDialog
        title={t("holds.removeProductId", { count, id })}
        submitLabel={t("holds.removeProduct", { count })}
        isDestructive
        onSubmit={confirm}
      >
        <p>{t("holds.receiverToldEach")}</p>
      </FormDialog>
    </DialogButton>
  );
  const columns: Column<HeldRemoval>[] = [
    [t("common.product"), ({ itemNo, name }) => <ProductLink itemNo={itemNo} name={name} />, "wide"],
    [t("common.itemNumber"), (item) => item.itemNo, "number"],
    [t("holds.lastPrice"), (item) => won(item.price), "number"],
  ];
  const detail = t("holds.productWentMissing", { count });
  return (
    <Card title={title} tone="warn" detail={detail} actions={button}>
      <Table rows={paged.page.items} keyOf={(item) => item.itemNo} columns={columns} />
      <Pager of={paged} />
    </Card>
  );
}

function ConfirmPriceButton({ held: { itemNo, name, from, to }, onConfirm }: { held: HeldPrice; onConfirm: Action }) {
  return (
    <DialogButton label={t("holds.confirm")} aria-label={t("holds.confirmPriceItem", { itemNo })}>
      <FormDialog
        title={t("holds.confirmPriceItemNo", { itemNo })}
        submitLabel={t("holds.confirmPrice", { price: won(to) })}
        isDestructive
        onSubmit={onConfirm}
      >
        <p>
          <Clamped text={name} />
        </p>
        <p>{t("holds.receiverToldCosts", { to: won(to), from: won(from) })}</p>
      </FormDialog>
    </DialogButton>
  );
}

function HeldPrices({ seller: { sellerId: id, heldPrices: count }, title }: HoldProps) {
  const paged = usePaged(`held prices ${id}`, (cursor) =>
    reply(api.GET("/v1/sellers/{id}/held-prices", { params: { path: { id }, query: { limit: PAGE_SIZE, cursor } } })),
  );
  if (!paged) return null;
  /** Without `itemNos`, all are confirmed. */
  const confirm = (itemNos?: number[]) => {
    const call = api.POST("/v1/sellers/{id}/held-prices/confirm", {
      params: { path: { id } },
      body: { expected: count, asOf: paged.asOf, itemNos },
    });
    return confirmation(call, itemNos?.length ?? count, (count) => t("holds.confirmedPrice", { count }));
  };
  const button = (
    <DialogButton label={t("holds.confirmAllPrices")} class="danger">
      <FormDialog
        title={t("holds.confirmPriceId", { count, id })}
        submitLabel={t("holds.confirmPrices", { count })}
        isDestructive
        onSubmit={() => confirm()}
      >
        <p>{t("holds.receiverToldEachNew")}</p>
      </FormDialog>
    </DialogButton>
  );
  const columns: Column<HeldPrice>[] = [
    [
      t("common.product"),
      ({ itemNo, name }) => (
        <TwoLines second={itemNo}>
          <ProductLink itemNo={itemNo} name={name} />
        </TwoLines>
      ),
      "wide",
    ],
    [t("common.priceBefore"), (item) => won(item.from), "number"],
    [t("common.priceAfter"), (item) => won(item.to), "number"],
    [t("holds.change"), ({ from, to }) => <PriceMoveBadge from={from} to={to} toneOfFall="warn" />, "number"],
    actionsColumn((item) => <ConfirmPriceButton held={item} onConfirm={() => confirm([item.itemNo])} />),
  ];
  const detail = t("holds.priceMovedSteeply", { count });
  return (
    <Card title={title} tone="warn" detail={detail} actions={button}>
      <Table rows={paged.page.items} keyOf={(item) => item.itemNo} columns={columns} />
      <Pager of={paged} />
    </Card>
  );
}

export function HoldCards({ seller, namesSeller }: { seller: Seller; namesSeller?: boolean }) {
  const title = (kind: string) => (namesSeller ? t("holds.kindSeller", { kind, seller: seller.sellerId }) : kind);
  return (
    <>
      {seller.heldPrices > 0 && <HeldPrices seller={seller} title={title(PROBLEM_WORDS.HELD_PRICES.title)} />}
      {seller.heldRemovals > 0 && <HeldRemovals seller={seller} title={title(PROBLEM_WORDS.HELD_REMOVALS.title)} />}
    </>
  );
}
