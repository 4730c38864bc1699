// Removals and steep price falls that wait for a person.

import { get, hasStatus, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { krw, number, pluralise } from "../lib/format.js";
import { jobOutcome } from "./commands.js";
import { AskAgain, dialogButton } from "./dialogs.js";
import { priceChangeBadge } from "./differences.js";
import { card, clamped, productLink, twoLines } from "./parts.js";
import { Pager, table } from "./table.js";

/** @import { HeldPrice, HeldRemoval, Job, Paged, Seller } from "../types.js" */
/** @import { Form } from "./dialogs.js" */

const ROUTES = { heldRemovals: "removals", heldPrices: "held-prices" };

/**
 * Sends the number held that the person was shown. If the hold has changed since, they are asked about the new number.
 * @param {Seller} seller @param {keyof ROUTES} hold
 * @param {(count: number) => Omit<Form, "submit">} question @param {(job: Job) => string} outcome
 * @param {number[]} [itemNos] Without them, all are confirmed.
 * @returns {Form}
 */
function confirmForm(seller, hold, question, outcome, itemNos) {
  const expected = seller[hold];
  const submit = async () => {
    try {
      return outcome(await post(path("sellers", seller.sellerId, ROUTES[hold], "confirm"), { expected, itemNos }));
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      /** @type {Seller} */
      const latest = await get(path("sellers", seller.sellerId));
      if (latest[hold] === expected) throw error;
      if (latest[hold] === 0) return "The hold has ended, so there was nothing to confirm.";
      const reason = `Nothing was confirmed: the number held is now ${number(latest[hold])}, not ${number(expected)}.`;
      throw new AskAgain(reason, confirmForm(latest, hold, question, outcome, itemNos));
    }
  };
  return { ...question(expected), isDestructive: true, submit };
}

/** @param {Seller} seller @param {Paged<HeldRemoval>} held @param {string} title */
function heldRemovalsCard(seller, { items, controls }, title) {
  /** @param {number} count */
  const question = (count) => ({
    title: `Remove ${pluralise(count, "product")} of ${seller.sellerId}?`,
    body: () =>
      h("p", {}, "The receiver is told that each is removed. One that is listed again later is announced as returned."),
    submitLabel: `Remove ${pluralise(count, "product")}`,
  });
  const form = confirmForm(seller, "heldRemovals", question, (job) => jobOutcome("Removed", job, "product"));
  return card(
    {
      title,
      tone: "warn",
      detail: `${pluralise(seller.heldRemovals, "product")} went missing at once. Confirm if they are really gone; if they return, the hold ends by itself.`,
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

/** @param {Job} job */
const pricesOutcome = (job) => jobOutcome("Confirmed", job, "price");

/** @param {Seller} seller @param {HeldPrice} held */
function confirmOneButton(seller, { itemNo, name, from, to }) {
  const question = () => ({
    title: `Confirm the price of ${itemNo}?`,
    body: () => [
      h("p", {}, clamped(name)),
      h("p", {}, `The receiver is told that it now costs ${krw(to)}, not ${krw(from)}.`),
    ],
    submitLabel: `Confirm ${krw(to)}`,
  });
  const form = confirmForm(seller, "heldPrices", question, pricesOutcome, [itemNo]);
  return dialogButton("Confirm", form, { "aria-label": `Confirm the price of ${itemNo}` });
}

/** @param {Seller} seller @param {Paged<HeldPrice>} held @param {string} title */
function heldPricesCard(seller, { items, controls }, title) {
  /** @param {number} count */
  const question = (count) => ({
    title: `Confirm ${pluralise(count, "price")} of ${seller.sellerId}?`,
    body: () => h("p", {}, "The receiver is told each lower price, and the shop may sell at it at once."),
    submitLabel: `Confirm ${pluralise(count, "price")}`,
  });
  const form = confirmForm(seller, "heldPrices", question, pricesOutcome);
  return card(
    {
      title,
      tone: "warn",
      detail: `${pluralise(seller.heldPrices, "price")} fell steeply, and the receiver still has the old. Confirm what is meant; a fall that the marketplace takes back leaves the hold by itself.`,
      actions: dialogButton("Confirm all prices", form, { class: "danger" }),
    },
    table(items, (item) => item.itemNo, [
      ["Product", (item) => twoLines(productLink(item), item.itemNo), "wide"],
      ["From", (item) => krw(item.from), "number"],
      ["To", (item) => krw(item.to), "number"],
      ["Change", (item) => priceChangeBadge(item, "warn"), "number"],
      ["Actions", (item) => confirmOneButton(seller, item), "buttons"],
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
  const prices = new Pager(path("sellers", sellerId, ROUTES.heldPrices), { limit: 10 });
  /** @type {Pager<HeldRemoval>} */
  const removals = new Pager(path("sellers", sellerId, ROUTES.heldRemovals), { limit: 10 });
  /** @param {Seller} seller */
  return async (seller) => [
    seller.heldPrices > 0 && heldPricesCard(seller, await prices.read(), `Held prices${suffix}`),
    seller.heldRemovals > 0 && heldRemovalsCard(seller, await removals.read(), `Held removals${suffix}`),
  ];
}
