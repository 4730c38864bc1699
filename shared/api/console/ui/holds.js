// Removals and steep prices that wait for a person.

import { get, hasStatus, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { krw, number, pluralise } from "../lib/format.js";
import { jobOutcome } from "./commands.js";
import { warning } from "./controls.js";
import { dialogButton } from "./dialogs.js";
import { priceChangeBadge } from "./differences.js";
import { card, clamped, productLink, twoLines } from "./parts.js";
import { Pager, table } from "./table.js";

/** @import { HeldPrice, HeldRemoval, Job, Paged, Seller } from "../types.js" */
/** @import { Form } from "./dialogs.js" */

const HOLDS = {
  heldRemovals: { route: "removals", verb: "Removed", noun: "product" },
  heldPrices: { route: "held-prices", verb: "Confirmed", noun: "price" },
};
const LOOK_AGAIN = "Look at the list again, from its first page.";

/**
 * Confirms only the list that was drawn with the button: an open dialog keeps its form through later refreshes.
 * @param {Seller} seller @param {keyof HOLDS} hold @param {string} asOf Of that list's first page.
 * @param {Omit<Form, "submit">} question @param {number[]} [itemNos] Without them, all are confirmed.
 * @returns {Form}
 */
function confirmForm(seller, hold, asOf, question, itemNos) {
  const { route, verb, noun } = HOLDS[hold];
  const expected = seller[hold];
  const shown = itemNos?.length ?? expected;
  const submit = async () => {
    try {
      /** @type {Job} */
      const job = await post(path("sellers", seller.sellerId, route, "confirm"), { expected, asOf, itemNos });
      if (!job.done || job.count >= shown) return jobOutcome(verb, job, noun);
      return warning(
        `${verb} ${number(job.count)} of the ${pluralise(shown, noun)} shown. The rest changed after you looked, or a listing is still being read. ${LOOK_AGAIN}`,
      );
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      /** @type {Seller} */
      const latest = await get(path("sellers", seller.sellerId));
      if (latest[hold] === expected) throw error;
      if (latest[hold] === 0) return "The hold has ended, so there was nothing to confirm.";
      return warning(
        `Nothing was confirmed: the number held is now ${number(latest[hold])}, not ${number(expected)}. ${LOOK_AGAIN}`,
      );
    }
  };
  return { ...question, isDestructive: true, submit };
}

/** @param {Seller} seller @param {Paged<HeldRemoval>} held @param {string} title */
function heldRemovalsCard(seller, { items, controls, asOf }, title) {
  const count = seller.heldRemovals;
  const question = {
    title: `Remove ${pluralise(count, "product")} of ${seller.sellerId}?`,
    body: () =>
      h("p", {}, "The receiver is told that each is removed. One that is listed again later is announced as returned."),
    submitLabel: `Remove ${pluralise(count, "product")}`,
  };
  const form = confirmForm(seller, "heldRemovals", asOf, question);
  return card(
    {
      title,
      tone: "warn",
      detail: `${pluralise(count, "product")} went missing at once. Each stays on sale only while its own page confirms it. Confirm if they are really gone; if they return, the hold ends by itself.`,
      actions: dialogButton("Confirm removals", form, { class: "danger" }),
    },
    table(items, (item) => item.itemNo, [
      ["Product", productLink, "wide"],
      ["Item number", (item) => item.itemNo, "number"],
      ["Last price", (item) => krw(item.price), "number"],
    ]),
    controls,
  );
}

/** @param {Seller} seller @param {HeldPrice} held @param {string} asOf */
function confirmOneButton(seller, { itemNo, name, from, to }, asOf) {
  const question = {
    title: `Confirm the price of ${itemNo}?`,
    body: () => [
      h("p", {}, clamped(name)),
      h(
        "p",
        {},
        `The receiver is told that it costs ${krw(to)}, not ${krw(from)}, and the shop may sell at that at once.`,
      ),
    ],
    submitLabel: `Confirm ${krw(to)}`,
  };
  const form = confirmForm(seller, "heldPrices", asOf, question, [itemNo]);
  return dialogButton("Confirm", form, { "aria-label": `Confirm the price of ${itemNo}` });
}

/** @param {Seller} seller @param {Paged<HeldPrice>} held @param {string} title */
function heldPricesCard(seller, { items, controls, asOf }, title) {
  const count = seller.heldPrices;
  const question = {
    title: `Confirm ${pluralise(count, "price")} of ${seller.sellerId}?`,
    body: () => h("p", {}, "The receiver is told each new price, and the shop may sell at it at once."),
    submitLabel: `Confirm ${pluralise(count, "price")}`,
  };
  const form = confirmForm(seller, "heldPrices", asOf, question);
  return card(
    {
      title,
      tone: "warn",
      detail: `${pluralise(count, "price")} moved steeply. After a fall your shop keeps the old price; after a rise the product is off sale. A new or returning product is not announced, and a new one's “From” is its list price. Confirm what is meant; a price that the marketplace takes back leaves the hold by itself.`,
      actions: dialogButton("Confirm all prices", form, { class: "danger" }),
    },
    table(items, (item) => item.itemNo, [
      ["Product", (item) => twoLines(productLink(item), item.itemNo), "wide"],
      ["From", (item) => krw(item.from), "number"],
      ["To", (item) => krw(item.to), "number"],
      ["Change", (item) => priceChangeBadge(item, "warn"), "number"],
      ["Actions", (item) => confirmOneButton(seller, item, asOf), "buttons"],
    ]),
    controls,
  );
}

/**
 * Returns the function that reads and draws a seller's holds.
 * @param {string} sellerId @param {string} suffix Follows each card's title.
 */
export function holdCards(sellerId, suffix = "") {
  /** @type {Pager<HeldPrice>} */
  const prices = new Pager(path("sellers", sellerId, HOLDS.heldPrices.route), { limit: 10 });
  /** @type {Pager<HeldRemoval>} */
  const removals = new Pager(path("sellers", sellerId, HOLDS.heldRemovals.route), { limit: 10 });
  /** @param {Seller} seller */
  return async (seller) => [
    seller.heldPrices > 0 && heldPricesCard(seller, await prices.read(), `Held prices${suffix}`),
    seller.heldRemovals > 0 && heldRemovalsCard(seller, await removals.read(), `Held removals${suffix}`),
  ];
}
