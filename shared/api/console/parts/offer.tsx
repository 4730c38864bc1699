// A product's offer, and what staff have set by hand.

import { api, reply } from "../api/client";
import type { StoredProduct } from "../api/types";
import { whole, won } from "../language/format";
import { t } from "../language/language";
import { WHY_WITHHELD } from "../language/names";
import { DialogButton, FormDialog } from "../ui/dialogs";
import { Checkbox, LineField, NumberField } from "../ui/fields";
import { type Values, numberOrNothing } from "../ui/forms";
import { Badge, Card, Fact, Facts } from "../ui/layout";
import { Clamped } from "../ui/text";
import { warning } from "../ui/toasts";
import { changedParts } from "./seller-forms";

const MAX_PRICE = 1_000_000_000_000;

function OverridesButton({ product: { itemNo, overrides } }: { product: StoredProduct }) {
  async function save(values: Values) {
    const entered = {
      hidden: "hidden" in values,
      price: numberOrNothing(values.price) ?? null,
      name: values.name || null,
    };
    const { offer } = await reply(
      api.PATCH("/v1/products/{itemNo}/offer", {
        params: { path: { itemNo } },
        body: changedParts(entered, overrides),
      }),
    );
    if (offer?.withheld === "belowCost") return warning(t("offer.savedButPrice"));
    return t("offer.savedOfferItem", { itemNo });
  }
  const byRules = t("offer.asRulesSay");
  return (
    <DialogButton label={t("offer.setByHand")}>
      <FormDialog title={t("offer.setOfferItem", { itemNo })} submitLabel={t("common.save")} onSubmit={save}>
        <LineField
          label={t("common.shopName")}
          name="name"
          maxLength={200}
          initial={overrides.name}
          placeholder={byRules}
        />
        <NumberField
          label={t("common.shopPrice")}
          name="price"
          min={1}
          max={MAX_PRICE}
          initial={overrides.price}
          placeholder={byRules}
          hint={t("offer.staysWhenCost")}
        />
        <Checkbox label={t("offer.hideFromShop")} name="hidden" initial={overrides.hidden} />
      </FormDialog>
    </DialogButton>
  );
}

export function OfferCard({ product }: { product: StoredProduct }) {
  const { offer, overrides, reserved } = product;
  if (!offer) return null;
  const byHand = <Badge tone="info">{t("offer.setByHand")}</Badge>;
  return (
    <Card title={t("common.offer")} detail={t("offer.productAsYour")} actions={<OverridesButton product={product} />}>
      <Facts>
        <Fact label={t("common.state")}>
          {offer.withheld ? (
            <>
              <Badge tone="warn">{t("common.withheld")}</Badge> {WHY_WITHHELD[offer.withheld]}
            </>
          ) : (
            <Badge tone="good">{t("common.onSale")}</Badge>
          )}
        </Fact>
        <Fact label={t("common.shopName")}>
          <Clamped text={offer.name} /> {overrides.name && byHand}
        </Fact>
        <Fact label={t("common.shopPrice")}>
          {won(offer.price)} {overrides.price && byHand}
        </Fact>
        <Fact label={t("common.cost")}>{won(offer.cost)}</Fact>
        <Fact label={t("common.profit")}>{won(offer.profit)}</Fact>
        <Fact label={t("common.shopStock")}>
          {whole(offer.totalStock)}{" "}
          {reserved > 0 && <span class="detail">{t("offer.countMoreReserved", { count: reserved })}</span>}
        </Fact>
      </Facts>
    </Card>
  );
}
