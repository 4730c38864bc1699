// A product's real state, and the tables of products and of options.

import { h } from "../lib/dom.js";
import { NONE, krw, number } from "../lib/format.js";
import * as ui from "./parts.js";
import { table } from "./table.js";

/** @import { Child, Option, StoredProduct, Tone } from "../types.js" */
/** @typedef {{tone: Tone, label: string, meaning: string, isHold?: boolean}} Caveat */

/** @type {Record<string, string>} */
const WHY_UNLISTED = {
  missing: "The seller's listing lacks it",
  gone: "Its page on the marketplace is gone, or names another seller",
  priceHeld: "Its price rose steeply",
};

/** @param {string} reason An `unlistedReason`. */
export const whyUnlisted = (reason) => WHY_UNLISTED[reason] ?? reason;

/** @param {number} price @returns {Caveat} */
const heldReturn = (price) => ({
  tone: "warn",
  label: "Price held",
  meaning: `It is back on the marketplace at ${krw(price)}. It stays off sale until an admin confirms that.`,
  isHold: true,
});

/** Everything that stands between a product and a plain "on sale". @param {StoredProduct} product */
function caveats({ removed, removalHeld, listed, unlistedReason, missing, heldPrice, price, failing, stale }) {
  if (removed)
    return [
      /** @type {Caveat} */ ({
        tone: "bad",
        label: "Removed",
        meaning: "Your shop was told to take it off sale. These are its last known values.",
      }),
      ...(heldPrice === null ? [] : [heldReturn(heldPrice)]),
    ];
  /** @type {(Caveat | false)[]} */
  const all = [
    removalHeld && {
      tone: "warn",
      label: "Removal held",
      meaning: "It vanished from the marketplace along with many others, so its removal waits for an admin.",
      isHold: true,
    },
    !listed && {
      tone: "warn",
      label: "Unlisted",
      meaning: `${whyUnlisted(unlistedReason ?? "missing")}, so your shop was told to take it off sale. Its stock may be old.`,
    },
    listed &&
      missing &&
      !removalHeld && {
        tone: "warn",
        label: "Missing",
        meaning: "The seller's latest listing lacked it, but it is not yet known to be gone.",
      },
    heldPrice !== null && {
      tone: "warn",
      label: "Price held",
      meaning: `The marketplace shows ${krw(heldPrice)}. ${
        heldPrice > price ? "It stays off sale" : listed ? `Your shop keeps ${krw(price)}` : "Your shop is not told"
      } until an admin confirms that.`,
      isHold: true,
    },
    failing && {
      tone: "bad",
      label: "Cannot be read",
      meaning: "The marketplace's latest answer about it was an error, or said that it is gone. Its stock is unknown.",
    },
    stale && {
      tone: "warn",
      label: "Old value kept",
      meaning: "Part of the marketplace's latest answer could not be read or believed, so the stored value stays.",
    },
  ];
  return all.flatMap((caveat) => caveat || []);
}

/** @param {StoredProduct} product */
export function availability(product) {
  const badges = caveats(product).map(({ tone, label }) => ui.badge(tone, label));
  if (product.soldOut && !product.removed) badges.push(ui.badge("warn", "Sold out"));
  return h("span", { class: "badges" }, badges.length ? badges : ui.badge("good", "On sale"));
}

/** @param {StoredProduct} product */
export function stateNotices(product) {
  return caveats(product).map(({ tone, label, meaning, isHold }) =>
    ui.notice(tone, `${label}.`, meaning, isHold && ui.linkButton("holds", "Review holds")),
  );
}

/** @param {StoredProduct[]} products @param {Child} whenEmpty @param {boolean} showsSeller */
export function productsTable(products, whenEmpty, showsSeller = false) {
  /** @param {StoredProduct} product */
  const name = (product) =>
    ui.twoLines(
      ui.productLink(product),
      ui.byline(product.brand, product.itemNo, showsSeller && ui.sellerLink(product.sellerId)),
    );
  return table(
    products,
    (product) => product.itemNo,
    [
      ["Product", name, "wide"],
      [
        "Price",
        ({ price, heldPrice }) => ui.twoLines(krw(price), heldPrice !== null && `${krw(heldPrice)} held`),
        "number",
      ],
      ["Stock", ({ totalStock }) => (totalStock === null ? NONE : number(totalStock)), "number"],
      ["State", availability],
      ["Stock read", (product) => ui.timeElement(product.stockCheckedAt), "number"],
    ],
    whenEmpty,
  );
}

/** @param {Option[]} options */
export function optionsTable(options) {
  return table(
    options,
    (option) => option.optionNo,
    [
      ["Colour", (option) => ui.clamped(option.color) || NONE, "text"],
      ["Size", (option) => ui.twoLines(ui.clamped(option.size) || NONE, ui.clamped(option.sizeGuide)), "text"],
      ["Option number", (option) => option.optionNo],
      ["Stock", ({ stock }) => (stock ? number(stock) : ui.badge("warn", "Sold out")), "number"],
    ],
    ui.empty("No options"),
  );
}
