import { api, reply } from "../api/client";
import { readAll } from "../api/lists";
import type { Purchase, Reservation, Schemas } from "../api/types";
import { dateTime, whole, won } from "../language/format";
import { t } from "../language/language";
import { STATUS_NAMES } from "../language/names";
import { PROBLEM_WORDS } from "../language/problems";
import { hrefOf } from "../state/address";
import { useLive } from "../state/live";
import { usePaged } from "../state/paging";
import { useRemembered } from "../state/place";
import { DialogButton, FormDialog } from "../ui/dialogs";
import { SelectField } from "../ui/fields";
import { Badge, Card, Empty, Heading, Notice, StatusBadge, TwoLines } from "../ui/layout";
import { actionsColumn, Pager, Table, type Column } from "../ui/table";
import { Byline, Clamped, Foreign, legibleName, MarketplaceLink, ProductLink, Time } from "../ui/text";

const RISKS: Record<Schemas["Risk"], string> = {
  gone: t("purchases.noLongerThere"),
  short: t("purchases.tooFewLeft"),
  loss: t("purchases.atLoss"),
  unconfirmed: t("purchases.cannotConfirmed"),
};

const STATUSES = ["HELD", "PAID", "PURCHASED", "EXPIRED", "CANCELLED"] as const;

const timesQuantity = (amount: number | null | undefined, { quantity }: Purchase) =>
  amount == null ? null : amount * quantity;

/** It cannot be undone, so it is confirmed. The API takes an order's sizes of one product together. */
function PurchasedButton({ purchase, all }: { purchase: Purchase; all: Purchase[] }) {
  const { reservationId: id, itemNo, name } = purchase;
  const lines = all.filter((line) => line.reservationId === id && line.itemNo === itemNo);
  async function mark() {
    await api.POST("/v1/reservations/{id}/purchase", { params: { path: { id } }, body: { itemNos: [itemNo] } });
    return t("purchases.markedItemNo", { itemNo, id });
  }
  return (
    <DialogButton label={t("common.purchased")} aria-label={t("purchases.markItemNo", { itemNo, id })}>
      <FormDialog
        title={t("purchases.haveYouBought", { id })}
        submitLabel={t("purchases.markAsPurchased")}
        onSubmit={mark}
      >
        <p>
          <Clamped text={legibleName(name, itemNo)} />
        </p>
        <ul>
          {lines.map(({ option, quantity }) => (
            <li>
              <Foreign text={option} /> × {whole(quantity)}
            </li>
          ))}
        </ul>
        <p class="detail">{t("purchases.leavesListStock")}</p>
      </FormDialog>
    </DialogButton>
  );
}

function SellerPurchases({ seller, purchases }: { seller: string; purchases: Purchase[] }) {
  const product = ({ itemNo, name, reservationId, paidAt, risk }: Purchase) => (
    <TwoLines
      second={
        <Byline
          parts={[
            t("purchases.orderId", { id: reservationId }),
            <Time at={paidAt} />,
            risk && <Badge tone="bad">{RISKS[risk]}</Badge>,
          ]}
        />
      }
    >
      <ProductLink itemNo={itemNo} name={name} />
    </TwoLines>
  );
  const columns: Column<Purchase>[] = [
    [t("common.product"), product, "wide"],
    [t("common.size"), ({ option }) => <Clamped text={option} />, "text"],
    [t("purchases.quantity"), ({ quantity }) => whole(quantity), "number"],
    [t("common.cost"), (line) => won(timesQuantity(line.cost, line)), "number"],
    [
      t("common.profit"),
      (line) => <span class={line.risk === "loss" ? "alarm" : undefined}>{won(timesQuantity(line.profit, line))}</span>,
      "number",
    ],
    actionsColumn((line) => (
      <div class="actions">
        <MarketplaceLink url={line.url} label={t("purchases.buy")} />
        <PurchasedButton purchase={line} all={purchases} />
      </div>
    )),
  ];
  const total = won(purchases.reduce((sum, line) => sum + line.cost * line.quantity, 0));
  return (
    <Card
      title={seller}
      tone={purchases.some((line) => line.atRisk) ? "bad" : "plain"}
      detail={t("purchases.lineBuyFor", { count: purchases.length, total })}
    >
      <Table
        rows={purchases}
        keyOf={(line) => [line.reservationId, line.itemNo, line.optionNo].join()}
        columns={columns}
      />
    </Card>
  );
}

function ReservationActions({ reservation: { id, status } }: { reservation: Reservation }) {
  const params = { path: { id } };
  async function pay() {
    await api.POST("/v1/reservations/{id}/pay", { params });
    return t("purchases.orderIdPaid", { id });
  }
  async function cancel() {
    await api.POST("/v1/reservations/{id}/cancel", { params });
    return t("purchases.cancelledOrderId", { id });
  }
  return (
    <div class="actions">
      {(status === "HELD" || status === "EXPIRED") && (
        <DialogButton label={t("common.paid")} needs="shop" aria-label={t("purchases.markOrderId", { id })}>
          <FormDialog
            title={t("purchases.hasCustomerPaid", { id })}
            submitLabel={t("purchases.markAsPaid")}
            onSubmit={pay}
          >
            <p>{t("purchases.goesOnPurchase")}</p>
          </FormDialog>
        </DialogButton>
      )}
      {(status === "HELD" || status === "PAID") && (
        <DialogButton
          label={t("purchases.cancel")}
          needs="shop"
          class="danger"
          aria-label={t("purchases.cancelOrderId", { id })}
        >
          <FormDialog
            title={t("purchases.cancelQuestion", { id })}
            submitLabel={t("purchases.cancelOrder")}
            isDestructive
            onSubmit={cancel}
          >
            <p>{t("purchases.unitsGoBack")}</p>
          </FormDialog>
        </DialogButton>
      )}
    </div>
  );
}

function Reservations() {
  const [status = "PAID", setStatus] = useRemembered<string>("status");
  const paged = usePaged(`reservations ${status}`, (cursor) =>
    reply(api.GET("/v1/reservations", { params: { query: { status, limit: 10, cursor } } })),
  );
  const lines = ({ lines }: Reservation) => (
    <ul>
      {lines.map(({ itemNo, quantity }) => (
        <li>
          <a href={hrefOf(`products/${itemNo}`)}>{itemNo}</a> × {whole(quantity)}
        </li>
      ))}
    </ul>
  );
  const columns: Column<Reservation>[] = [
    [t("purchases.order"), ({ id, createdAt }) => <TwoLines second={dateTime(createdAt)}>{id}</TwoLines>, "wide"],
    [t("common.products"), lines],
    [
      t("common.state"),
      ({ status, expiresAt }) => (
        <TwoLines second={expiresAt && <Time at={expiresAt} />}>
          <StatusBadge status={status} />
        </TwoLines>
      ),
    ],
    actionsColumn((reservation) => <ReservationActions reservation={reservation} />),
  ];
  const choice = (
    <SelectField
      label={t("common.status")}
      name="status"
      choices={STATUSES.map((value) => [value, STATUS_NAMES[value]])}
      initial={status}
      onChoose={setStatus}
    />
  );
  return (
    <Card title={t("purchases.reservations")} detail={t("purchases.yourShopMakes")} actions={choice}>
      {paged && (
        <Table
          rows={paged.page.items}
          keyOf={({ id }) => id}
          columns={columns}
          empty={<Empty title={t("purchases.noSuchReservations")} />}
        />
      )}
      {paged && <Pager of={paged} />}
    </Card>
  );
}

export function PurchasesPage() {
  const purchases = useLive("purchases", () => readAll((options) => api.GET("/v1/purchases", options)));
  if (!purchases) return null;
  const sellers = [...new Set(purchases.map(({ sellerId }) => sellerId))];
  const { title, advice } = PROBLEM_WORDS.ORDER_AT_RISK;
  return (
    <>
      <Heading title={t("common.purchases")} detail={t("purchases.whatCustomersHave")} />
      {purchases.some(({ atRisk }) => atRisk) && <Notice tone="bad" title={`${title}.`} detail={advice} />}
      {sellers.map((seller) => (
        <SellerPurchases
          key={seller}
          seller={seller}
          purchases={purchases.filter(({ sellerId }) => sellerId === seller)}
        />
      ))}
      {!sellers.length && (
        <Card>
          <Empty title={t("purchases.thereNothingBuy")} />
        </Card>
      )}
      <Reservations />
    </>
  );
}
