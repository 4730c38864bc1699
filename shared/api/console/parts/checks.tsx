// The answer to a check: a product's live price and stock, or why they are not known.

import { api, reply } from "../api/client";
import type { Check, Schemas } from "../api/types";
import { moment, whole, won } from "../language/format";
import { t } from "../language/language";
import { WHY_WITHHELD, nameIn } from "../language/names";
import { Badge, Fact, Facts, type Tone } from "../ui/layout";
import { Time } from "../ui/text";
import type { Outcome } from "../ui/toasts";
import { OptionsTable } from "./products";

export type AskedCheck = Check & { askedAt: number };

const ANSWERS: Record<string, { tone: Tone; label: string }> = {
  IN_STOCK: { tone: "good", label: t("common.inStock") },
  SOLD_OUT: { tone: "warn", label: t("common.soldOut") },
  GONE: { tone: "bad", label: t("checks.gone") },
};

const REASONS = {
  NOT_FOUND: t("checks.marketplaceHasNo"),
  OTHER_SELLER: t("checks.nowBelongsAnother"),
  REMOVED: t("checks.hasBeenRemoved"),
  PAUSED: t("common.crawlingPaused"),
  MARKETPLACE_PAUSE: t("checks.crawlerBackingOff"),
  NO_BUDGET: t("checks.requestLimitsLet"),
  TIMEOUT: t("checks.marketplaceDidNot"),
  MARKETPLACE_ERROR: t("checks.marketplaceAnsweredWith"),
  UNREADABLE: t("checks.marketplaceAnswerCould"),
  DISALLOWED: t("checks.marketplaceRobotsTxt"),
  SELLER_INACTIVE: t("checks.sellerNotActive"),
  SELLER_AWAY: t("checks.marketplaceDoesNot"),
  PRICE_HELD: t("checks.priceHasRisen"),
  INTERNAL_ERROR: t("common.crawlerRanInto"),
};

const answerOf = ({ availability }: Check) =>
  ANSWERS[availability] ?? { tone: "warn" as const, label: t("common.unknown") };

export const checkReason = ({ reason }: Check) => reason && nameIn(REASONS, reason);

export const CheckBadge = ({ check }: { check: Check }) => (
  <Badge tone={answerOf(check).tone}>{answerOf(check).label}</Badge>
);

export async function askCheck(itemNo: number, body: Schemas["CheckRequest"] = {}): Promise<AskedCheck> {
  return {
    ...(await reply(api.POST("/v1/products/{itemNo}/check", { params: { path: { itemNo } }, body }))),
    askedAt: Date.now(),
  };
}

/** A toast is what a screen reader announces. */
export function checkOutcome(check: Check): Outcome {
  const { tone, label } = answerOf(check);
  return { tone, text: t("checks.checkItemNo", { itemNo: check.itemNo, answer: label.toLowerCase() }) };
}

export function CheckDetails({ check }: { check: AskedCheck }) {
  const { availability, price, sellingPrice, priceHeld, marketPrice, totalStock, options, offer } = check;
  const answer = (
    <Fact label={t("common.answer")}>
      <CheckBadge check={check} /> {checkReason(check)}
    </Fact>
  );
  const when = (at: string) => (
    <>
      {moment(at)} (<Time at={at} />)
    </>
  );
  // A product that is gone has no price or stock worth showing, and its `checkedAt` is that of those.
  if (availability === "GONE")
    return (
      <Facts>
        {answer}
        <Fact label={t("checks.read")}>{when(new Date(check.askedAt).toJSON())}</Fact>
      </Facts>
    );
  const isLive = availability !== "UNKNOWN";
  return (
    <>
      <Facts>
        {answer}
        <Fact label={isLive ? t("common.price") : t("checks.storedPrice")}>
          {won(price)}
          {sellingPrice && <span class="detail"> {t("checks.priceBeforeCoupons", { price: won(sellingPrice) })}</span>}
          {priceHeld && (
            <>
              {" "}
              <Badge tone="warn">{t("common.priceHeld")}</Badge>{" "}
              {marketPrice != null && t("checks.marketplaceShowsPrice", { price: won(marketPrice) })}
            </>
          )}
        </Fact>
        {isLive && offer && (
          <Fact label={t("common.shopPrice")}>{offer.withheld ? WHY_WITHHELD[offer.withheld] : won(offer.price)}</Fact>
        )}
        <Fact label={isLive ? t("common.stock") : t("checks.storedStock")}>{whole(totalStock)}</Fact>
        <Fact label={isLive ? t("checks.read") : t("common.lastRead")}>{check.checkedAt && when(check.checkedAt)}</Fact>
      </Facts>
      {options.length > 0 && <OptionsTable options={options} />}
    </>
  );
}
