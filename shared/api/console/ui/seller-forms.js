// The forms that add a seller, change one, and announce its products again.

import { change, path, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { jobOutcome } from "./commands.js";
import { dialogButton, field, select } from "./controls.js";

/** @import { Seller } from "../types.js" */

const DEFAULT_PRICE_GUARD = { dropPercent: 50, allowedPerListing: 5 };

/** @param {Seller["priceGuard"]} guard */
function priceGuardFields(guard = DEFAULT_PRICE_GUARD) {
  const { dropPercent, allowedPerListing } = guard ?? DEFAULT_PRICE_GUARD;
  /** @param {string} name @param {number | null} value @param {number} min @param {number} max */
  const input = (name, value, min, max) => h("input", { name, type: "number", min, max, required: true, value });
  return [
    field("Hold steep price falls", h("input", { name: "priceGuard", type: "checkbox", checked: guard !== null })),
    h(
      "div",
      { class: "field-grid" },
      field("Steep fall, in percent", input("dropPercent", dropPercent, 1, 99), "A larger fall is steep."),
      field(
        "Steep falls allowed",
        input("allowedPerListing", allowedPerListing, 0, 1_000_000),
        "With more in one listing, all are held.",
      ),
    ),
  ];
}

/** @param {Seller} [seller] */
function settingFields(seller) {
  const days = {
    name: "intervalDays",
    type: "number",
    min: 1,
    max: 30,
    required: true,
    value: seller?.intervalDays ?? 1,
  };
  const allowance = {
    name: "dailyRequests",
    type: "number",
    min: 1,
    placeholder: "Automatic",
    value: seller?.dailyRequests,
  };
  return [
    field(
      "Name",
      h("input", { name: "name", required: true, maxlength: 200, autocomplete: "off", value: seller?.name }),
    ),
    h(
      "div",
      { class: "field-grid" },
      field("Interval in days", h("input", days), "From 1 to 30."),
      field(
        "Listing",
        select(
          "listing",
          [
            ["minishop", "Mini-shop"],
            ["search", "Search"],
          ],
          seller?.listing,
        ),
        "crawlctl probe says which works.",
      ),
      field(
        "Mode",
        select(
          "mode",
          [
            ["full", "Full"],
            ["adaptive", "Adaptive"],
          ],
          seller?.mode,
        ),
        "Full reads everything once an interval. Adaptive watches all day.",
      ),
      field("Requests a day", h("input", allowance), "When adaptive. By default, what a full read would spend."),
    ),
    priceGuardFields(seller?.priceGuard),
  ];
}

/** @param {Record<string, string>} values */
function settings({ name, intervalDays, listing, mode, dailyRequests, priceGuard, dropPercent, allowedPerListing }) {
  return {
    name,
    intervalDays: Number(intervalDays),
    listing,
    mode,
    dailyRequests: dailyRequests ? Number(dailyRequests) : null,
    priceGuard: priceGuard ? { dropPercent: Number(dropPercent), allowedPerListing: Number(allowedPerListing) } : null,
  };
}

/** For plain values and flat objects, whatever the order of their keys. @param {unknown} one @param {unknown} other */
function isSame(one, other) {
  const keys = Object.keys({ ...Object(one), ...Object(other) });
  return JSON.stringify(one, keys) === JSON.stringify(other, keys);
}

export function addSellerButton() {
  const id = {
    name: "sellerId",
    required: true,
    maxlength: 49,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
  };
  const body = () => [
    field("Seller ID", h("input", id), "The seller's handle on the marketplace. Case matters."),
    settingFields(),
    field("Schedule it, and start the first crawl now", h("input", { name: "schedule", type: "checkbox" })),
  ];
  /** @param {Record<string, string>} values */
  const submit = async (values) => {
    const sellerId = values.sellerId?.trim();
    await post("sellers", { sellerId, ...settings(values), schedule: "schedule" in values });
    return `Added ${sellerId}.`;
  };
  return dialogButton(
    "Add seller",
    { title: "Add a seller", body, submitLabel: "Add seller", submit },
    { class: "primary" },
  );
}

/** @param {Seller} seller */
export function editSellerButton(seller) {
  const body = () => [
    settingFields(seller),
    field(
      "Status",
      select(
        "status",
        [
          ["ACTIVE", "Active"],
          ["INACTIVE", "Inactive"],
        ],
        seller.status,
      ),
      "Deactivating cancels an open run. Turn the schedule off first.",
    ),
  ];
  /** @param {Record<string, string>} values */
  const submit = async (values) => {
    // Send only changed fields: the API refuses to activate an active seller, and concurrent edits must be kept.
    const entered = Object.entries({ ...settings(values), status: values.status });
    const changed = entered.filter(([name, value]) => !isSame(value, seller[/** @type {keyof Seller} */ (name)]));
    await change(path("sellers", seller.sellerId), Object.fromEntries(changed));
    return `Saved ${seller.sellerId}.`;
  };
  return dialogButton("Edit", { title: `Edit ${seller.sellerId}`, body, submitLabel: "Save", submit });
}

/** @param {string} sellerId */
export function resyncButton(sellerId) {
  const body = () => [
    h(
      "p",
      {},
      "For a new or damaged receiver, or after a restore. Every product, removed ones included, is sent again with a new id and version.",
    ),
    field(
      "Versions above",
      h("input", { name: "minVersion", type: "number", min: 0, placeholder: "Optional" }),
      "The highest version that the receiver holds, if it is ahead of this crawler.",
    ),
  ];
  /** @param {Record<string, string>} values */
  const submit = async ({ minVersion }) => {
    const request = minVersion ? { minVersion: Number(minVersion) } : {};
    return jobOutcome("Announced", await post(path("sellers", sellerId, "resync"), request), "product");
  };
  return dialogButton("Resync", {
    title: `Resync ${sellerId}?`,
    body,
    submitLabel: "Resync",
    isDestructive: true,
    submit,
  });
}
