// A product's changed fields, each with its old and new value.

import type { Category, Change, Offer, Product, ProductOption } from "../api/types";
import { percent, whole, won } from "../language/format";
import { t } from "../language/language";
import { FIELD_NAMES, nameIn, SHIPPING_TYPES, WHY_UNLISTED, WHY_WITHHELD } from "../language/names";
import { inked, shortened } from "../text/marks";
import { numberOrNothing } from "../ui/forms";
import { Badge, type Tone } from "../ui/layout";
import { Foreign } from "../ui/text";
import { TextDifferences } from "./text-differences";

/** Longer values are shown by their differences. */
const MAX_WHOLE_LENGTH = 120;
/** A smaller move would be shown as one of 0.0%. */
const SMALLEST_SHARE = 0.001;
const AMOUNTS = new Set([
  "price",
  "sellingPrice",
  "originalPrice",
  "shipping.fee",
  "offer.cost",
  "offer.price",
  "offer.profit",
]);

function optionName({ color, size, optionNo }: Pick<ProductOption, "color" | "size" | "optionNo">) {
  return [color, size].filter(Boolean).join(" / ") || t("differences.noOptionNo", { optionNo });
}

export const categoryPath = (categories: Category[]) => categories.map(({ code, name }) => name ?? code).join(" › ");

/** `options.7.stock` is the field `options.stock` of option 7. */
function parseField(field: string) {
  const parts = field.split(".");
  const number = parts.find((part) => /^\d+$/.test(part));
  return { name: parts.filter((part) => part !== number).join("."), optionNo: numberOrNothing(number) };
}

function valueText(field: string, value: unknown): string {
  if (value == null) return field === "offer.withheld" ? t("common.onSale") : "";
  if (typeof value === "boolean") return value ? t("differences.yes") : t("differences.no");
  if (typeof value === "number") {
    if (field === "brandCode" || field === "catalogId") return String(value);
    return AMOUNTS.has(field) ? won(value) : whole(value) + (field === "discountRate" ? "%" : "");
  }
  if (typeof value === "string") {
    const names = { unlistedReason: WHY_UNLISTED, "offer.withheld": WHY_WITHHELD, "shipping.type": SHIPPING_TYPES }[
      field
    ];
    return names ? nameIn(names, value) : value;
  }
  if (Array.isArray(value)) return field === "categories" ? categoryPath(value as Category[]) : value.join(" ");
  if (field === "offer") {
    const { withheld, price } = value as Offer;
    return withheld ? WHY_WITHHELD[withheld] : won(price);
  }
  const option = value as ProductOption;
  return t("differences.nameStockIn", { name: optionName(option), stock: option.stock });
}

export function PriceMoveBadge({ from, to, toneOfFall = "good" }: { from: number; to: number; toneOfFall?: Tone }) {
  const share = Math.abs(to - from) / from;
  const text =
    share < SMALLEST_SHARE
      ? t("differences.lessThanShare", { share: percent(SMALLEST_SHARE) })
      : (to < from ? "−" : "+") + percent(Math.round(share * 1_000) / 1_000);
  return <Badge tone={to < from ? toneOfFall : "warn"}>{text}</Badge>;
}

function ChangedValues({ change: { field, from, to }, title }: { change: Change; title: string }) {
  let [before, after] = [valueText(field, from), valueText(field, to)];
  // What differs is something that is not usually shown, such as a category's code.
  if (before === after) [before, after] = [JSON.stringify(from), JSON.stringify(to)];
  if (Math.max(before.length, after.length) > MAX_WHOLE_LENGTH || inked(before) === inked(after))
    return <TextDifferences title={title} before={before} after={after} />;
  const isPrice = field === "price" || field === "offer.price";
  return (
    <span>
      <del>
        <Foreign text={before} />
      </del>
      <span class="arrow"> → </span>
      <ins>
        <Foreign text={after} />
      </ins>{" "}
      {isPrice && typeof from === "number" && typeof to === "number" && <PriceMoveBadge from={from} to={to} />}
    </span>
  );
}

/** `product` is as it is after them. */
export function DifferenceList({ changes, product }: { changes: Change[]; product: Product }) {
  const line = (change: Change) => {
    const { name, optionNo } = parseField(change.field);
    const title = nameIn(FIELD_NAMES, name);
    const option =
      optionNo !== undefined &&
      name !== "options" &&
      (product.options.find((one) => one.optionNo === optionNo) ?? { optionNo });
    return (
      <li key={change.field}>
        <span class="detail">
          {title}
          {option && (
            <>
              , <Foreign text={shortened(optionName(option), 40)} />
            </>
          )}
        </span>{" "}
        <ChangedValues change={change} title={title} />
      </li>
    );
  };
  return <ul class="diff">{changes.map(line)}</ul>;
}
