// The forms that add a seller and change one.

import { change, path, post } from "../lib/api.js";
import { unlessHeldUp } from "./commands.js";
import { warning } from "./controls.js";
import { dialogButton } from "./dialogs.js";
import { checkbox, field, fieldGrid, handleInput, numberInput, select, shownWhen, textInput } from "./fields.js";

/** @import { Seller } from "../types.js" */

const DEFAULT_PRICE_GUARD = { dropPercent: 50, allowedPerListing: 0 };
const DEFAULT_SWEEP_MINUTES = 30;

/** @type {Record<"listing" | "mode" | "status", [string, string][]>} */
const CHOICES = {
  listing: [
    ["minishop", "Mini-shop"],
    ["search", "Search"],
  ],
  mode: [
    ["full", "Full"],
    ["adaptive", "Adaptive"],
  ],
  status: [
    ["ACTIVE", "Active"],
    ["INACTIVE", "Inactive"],
  ],
};

/** @param {string} name @param {number} min @param {number} max @param {number | null} value */
const requiredNumber = (name, min, max, value) => numberInput(name, min, max, { required: true, value });

/** @param {Seller["priceGuard"]} guard */
function priceGuardFields(guard = DEFAULT_PRICE_GUARD) {
  const { dropPercent, allowedPerListing } = guard ?? DEFAULT_PRICE_GUARD;
  return [
    field("Hold steep prices", checkbox("priceGuard", guard !== null)),
    shownWhen(
      (data) => data.has("priceGuard"),
      fieldGrid(
        field("Steep fall, in percent", requiredNumber("dropPercent", 1, 99, dropPercent), "A larger fall is steep."),
        field(
          "Steep falls allowed",
          requiredNumber("allowedPerListing", 0, 1_000_000, allowedPerListing),
          "With more in one listing, all are held.",
        ),
      ),
    ),
  ];
}

/** @param {Seller} [seller] */
function settingFields(seller) {
  const name = textInput("name", "\\S.{0,199}", "must be 1 to 200 characters", { required: true, value: seller?.name });
  const allowance = numberInput("dailyRequests", 1, 100_000_000, {
    placeholder: "Automatic",
    value: seller?.dailyRequests,
  });
  const sweep = requiredNumber("sweepMinutes", 5, 1_440, seller?.sweepMinutes ?? DEFAULT_SWEEP_MINUTES);
  return [
    field("Name", name),
    fieldGrid(
      field("Interval in days", requiredNumber("intervalDays", 1, 30, seller?.intervalDays ?? 1), "From 1 to 30."),
      field("Listing", select("listing", CHOICES.listing, seller?.listing), "crawlctl probe says which works."),
    ),
    field(
      "Mode",
      select("mode", CHOICES.mode, seller?.mode),
      "Full reads everything once an interval. Adaptive watches all day, while the schedule is on.",
    ),
    fieldGrid(
      field("Requests a day", allowance, "When adaptive. By default, what a full read would spend."),
      field("Sweep, in minutes", sweep, "When adaptive. How often prices are read."),
    ),
    priceGuardFields(seller?.priceGuard),
  ];
}

/** @param {Record<string, string>} values */
function settings(values) {
  const { name, listing, mode, dailyRequests, priceGuard, dropPercent, allowedPerListing } = values;
  return {
    name,
    intervalDays: Number(values.intervalDays),
    listing,
    mode,
    dailyRequests: dailyRequests ? Number(dailyRequests) : null,
    sweepMinutes: Number(values.sweepMinutes),
    priceGuard: priceGuard ? { dropPercent: Number(dropPercent), allowedPerListing: Number(allowedPerListing) } : null,
  };
}

/** For plain values and flat objects, whatever the order of their keys. @param {unknown} one @param {unknown} other */
function isSame(one, other) {
  const keys = Object.keys({ ...Object(one), ...Object(other) });
  return JSON.stringify(one, keys) === JSON.stringify(other, keys);
}

/** @param {object} entered @param {Record<string, unknown>} shown @returns {Record<string, unknown>} */
const changedParts = (entered, shown) =>
  Object.fromEntries(Object.entries(entered).filter(([name, value]) => !isSame(value, shown[name])));

/**
 * Why what was just saved will not do what it seems to, if there is a reason.
 * @param {Seller} saved @param {Pick<Seller, "dailyRequests" | "sweepMinutes" | "intervalDays">} before
 */
function catchIn(saved, before) {
  const { mode, schedule, dailyRequests, sweepMinutes, intervalDays, requests } = saved;
  const isScheduled = schedule?.status === "ACTIVE";
  if (mode === "adaptive" && !isScheduled) return "adaptive mode does nothing until its schedule is on";
  if (
    mode !== "adaptive" &&
    ((dailyRequests && dailyRequests !== before.dailyRequests) || sweepMinutes !== before.sweepMinutes)
  )
    return "requests a day and sweeps apply only in adaptive mode";
  if (!isScheduled && intervalDays !== before.intervalDays) return "the interval does nothing until its schedule is on";
  const afforded = requests.sweepEveryMinutes ?? 0;
  const isSlower = sweepMinutes !== before.sweepMinutes && afforded > sweepMinutes;
  return isSlower && `its requests a day afford a sweep only every ${afforded} minutes`;
}

export function addSellerButton() {
  const body = () => [
    field("Seller ID", handleInput("sellerId", 49), "The seller's handle on the marketplace. Case matters."),
    settingFields(),
    field("Schedule it, and start the first crawl now", checkbox("schedule")),
  ];
  /** @param {Record<string, string>} values */
  const submit = async (values) => {
    const [sellerId, schedule] = [values.sellerId, "schedule" in values];
    const added = await post("sellers", { sellerId, ...settings(values), schedule });
    const caveat = catchIn(added, { dailyRequests: null, sweepMinutes: DEFAULT_SWEEP_MINUTES, intervalDays: 1 });
    if (caveat) return warning(`Added ${sellerId}, but ${caveat}.`);
    if (schedule) return unlessHeldUp(`Added ${sellerId}`);
    return `Added ${sellerId}. Nothing is read until you crawl it or turn its schedule on.`;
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
      select("status", CHOICES.status, seller.status),
      "Deactivating cancels an open run and leaves its products on sale. Turn the schedule off first.",
    ),
  ];
  /** @param {Record<string, string>} values */
  const submit = async (values) => {
    // Send only changed fields: the API refuses to activate an active seller, and concurrent edits must be kept.
    const changed = changedParts({ ...settings(values), status: values.status }, seller);
    // The API keeps the parts of a guard that are left out.
    if (changed.priceGuard)
      changed.priceGuard = changedParts(changed.priceGuard, seller.priceGuard ?? DEFAULT_PRICE_GUARD);
    const caveat = catchIn(await change(path("sellers", seller.sellerId), changed), seller);
    return caveat ? warning(`Saved ${seller.sellerId}, but ${caveat}.`) : `Saved ${seller.sellerId}.`;
  };
  return dialogButton("Edit", { title: `Edit ${seller.sellerId}`, body, submitLabel: "Save", submit });
}
