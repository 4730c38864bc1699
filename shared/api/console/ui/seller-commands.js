// The commands that touch a seller's whole catalogue: resync, retire and delete.

import { get, hasStatus, path, post, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number, pluralise } from "../lib/format.js";
import { jobOutcome } from "./commands.js";
import { plainButton } from "./controls.js";
import { AskAgain, dialogButton, showMessage } from "./dialogs.js";
import { field, numberInput } from "./fields.js";

/** @import { Seller } from "../types.js" */
/** @import { Form } from "./dialogs.js" */

const MAX_VERSION = 1_000_000_000_000_000;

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
      numberInput("minVersion", 0, MAX_VERSION, { placeholder: "Optional" }),
      "The highest version that the receiver holds, if it is ahead of this crawler.",
    ),
  ];
  /** @param {Record<string, string>} values */
  const submit = async ({ minVersion }) => {
    const request = minVersion ? { minVersion: Number(minVersion) } : {};
    return jobOutcome("Announced", await post(path("sellers", sellerId, "resync"), request), "product");
  };
  const form = { title: `Resync ${sellerId}?`, body, submitLabel: "Resync", isDestructive: true, submit };
  return dialogButton("Resync", form);
}

/** Sends the number of products that the person was shown, and asks again if it has changed. @param {Seller} seller @returns {Form} */
function retireForm({ sellerId, totalProductCount: expected }) {
  const submit = async () => {
    try {
      const job = await post(path("sellers", sellerId, "retire"), { expected });
      return `Retired ${sellerId}. ${jobOutcome("Removed", job, "product")}`;
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      /** @type {Seller} */
      const latest = await get(path("sellers", sellerId));
      if (latest.totalProductCount === expected) throw error;
      const reason = `Nothing was done: it now has ${pluralise(latest.totalProductCount, "product")}, not ${number(expected)}.`;
      throw new AskAgain(reason, retireForm(latest));
    }
  };
  const effect =
    "Its schedule and run stop, it becomes inactive, and every destination is told that its products are removed. To undo it, activate the seller and crawl it.";
  return {
    title: `Retire ${sellerId}?`,
    body: () => h("p", {}, effect),
    submitLabel: `Retire and remove ${pluralise(expected, "product")}`,
    isDestructive: true,
    submit,
  };
}

/** @param {Seller} seller */
export function retireButton(seller) {
  const isRetired = seller.status !== "ACTIVE" && seller.totalProductCount === 0;
  return !isRetired && dialogButton("Retire", retireForm(seller), { class: "danger" });
}

/** @param {Seller} seller */
export function deleteButton({ sellerId, totalProductCount, schedule }) {
  const obstacle =
    totalProductCount > 0
      ? `Your shop still has ${pluralise(totalProductCount, "product")} of it. Retire it first, which removes them.`
      : schedule?.status === "ACTIVE" && "Its schedule is on. Turn that off first, or retire the seller.";
  if (obstacle) {
    const explain = () => showMessage(`${sellerId} cannot be deleted yet`, h("p", {}, obstacle));
    return plainButton("Delete", explain, { class: "danger", "aria-haspopup": "dialog" });
  }
  const submit = async () => {
    await remove(path("sellers", sellerId));
    location.replace("#/sellers");
    return `Deleted ${sellerId}.`;
  };
  const body = () =>
    h(
      "p",
      {},
      "Its settings are forgotten and an open run is cancelled. Its history stays, and the ID can be registered again.",
    );
  const form = { title: `Delete ${sellerId}?`, body, submitLabel: "Delete seller", isDestructive: true, submit };
  return dialogButton("Delete", form, { class: "danger" });
}
