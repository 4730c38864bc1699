import { get, hasStatus, path, post, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { NONE, krw, moment, sentence } from "../lib/format.js";
import { productNames } from "../lib/lookups.js";
import { recall, remember } from "../lib/place.js";
import { checkBadge, checkDetails, checkOutcome } from "../ui/checks.js";
import { runAction } from "../ui/controls.js";
import { explainRefusal, findFault, numberInput, pageField, textInput, valuesOf } from "../ui/fields.js";
import { card, empty, heading, productLink, twoLines } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @import { Check, List, Page, StoredProduct } from "../types.js" */
/** @typedef {Check & {askedAt: number}} Asked */

const MAX_CHECKS_SHOWN = 10;

/** @param {string} text An item number, or a product's address. */
async function itemNoOf(text) {
  if (/^\d+$/.test(text)) return Number(text);
  /** @type {List<StoredProduct>} */
  const { items } = await get("products", { q: text, limit: 1 });
  if (!items[0]) throw new Error("itemNo is not that of a current product");
  return items[0].itemNo;
}

/** @param {Record<string, string>} values @returns {Promise<Asked>} */
async function ask({ itemNo = "", maxAgeSeconds, timeoutSeconds }) {
  const request = { maxAgeSeconds: Number(maxAgeSeconds), timeoutSeconds: Number(timeoutSeconds) };
  try {
    /** @type {Check} */
    const check = await post(path("products", await itemNoOf(itemNo), "check"), request);
    return { ...check, askedAt: Date.now() };
  } catch (error) {
    throw hasStatus(error, 404) ? new Error("itemNo is not that of a product which the crawler has read") : error;
  }
}

function fields() {
  const item = textInput(
    "itemNo",
    "0*[1-9][0-9]{0,14}|https?://\\S{1,490}",
    "must be digits, or a product's web address",
    { required: true },
  );
  return [
    pageField("Item number or link", item),
    pageField(
      "Oldest answer, in seconds",
      numberInput("maxAgeSeconds", 0, 86_400, { required: true, value: 0 }),
      "With 0, it is read now.",
    ),
    pageField(
      "Longest wait, in seconds",
      numberInput("timeoutSeconds", 1, 25, { required: true, value: 5 }),
      "After that, the answer is Unknown.",
    ),
    h("button", { class: "primary" }, "Check"),
  ];
}

/** @type {Page} */
export function checksPage() {
  /** @type {Asked[]} */
  let checks = recall("checks") ?? [];
  let complaint = "";
  const names = productNames();

  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.currentTarget);
    const action = async () => {
      complaint = findFault(form);
      if (complaint) return;
      const check = await ask(valuesOf(form));
      checks = [check, ...checks].slice(0, MAX_CHECKS_SHOWN);
      if (form.isConnected) remember("checks", checks);
      return checkOutcome(check);
    };
    runAction(form.querySelector("button") ?? form, action, (error) => (complaint = explainRefusal(form, error)));
  };
  /** @param {Asked} check */
  const product = (check) => productLink({ itemNo: check.itemNo, name: names.of(check) });
  /** @param {Asked[]} earlier */
  const earlierTable = (earlier) =>
    table(earlier, (check) => check.askedAt, [
      ["Product", (check) => twoLines(product(check), check.itemNo), "wide"],
      ["Answer", (check) => twoLines(checkBadge(check), check.message && sentence(check.message)), "wide"],
      [
        "Price",
        ({ availability, price }) => (["GONE", "UNKNOWN"].includes(availability) ? NONE : krw(price)),
        "number",
      ],
      ["Asked", (check) => moment(check.askedAt), "number"],
    ]);

  return async () => {
    const title = heading(
      "Checks",
      "Ask the marketplace for a product's price and stock now, as your shop does at checkout.",
    );
    if (!session.may("shop"))
      return [title, card({}, empty("This key may only read", "A check needs a shop or admin key."))];
    await names.load(checks);
    const [latest, ...earlier] = checks;
    return [
      title,
      h("form", { class: "check-form", "aria-label": "Check a product", novalidate: true, onsubmit }, fields()),
      h("p", { class: "form-error", role: "alert" }, complaint),
      latest
        ? card({ title: "Answer", detail: product(latest) }, checkDetails(latest))
        : card({}, empty("No check yet", "Each takes two requests, from the share that routine reads leave free.")),
      earlier.length > 0 &&
        card({ title: "Earlier answers", detail: "Those asked for on this page." }, earlierTable(earlier)),
    ];
  };
}
