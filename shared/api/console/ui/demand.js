// The forms that set demand weights, one at a time or from a spreadsheet.

import { get, messageOf, path, put } from "../lib/api.js";
import { MAX_WEIGHT, readDemandFile } from "../lib/demand-file.js";
import { h } from "../lib/dom.js";
import { decimal, number, pluralise } from "../lib/format.js";
import { warning } from "./controls.js";
import { AskAgain, dialogButton } from "./dialogs.js";
import { field, itemNoInput, numberInput } from "./fields.js";
import { table } from "./table.js";

/** @import { Seller, StoredProduct, Weight, WeightsSet } from "../types.js" */
/** @import { ButtonOptions } from "./controls.js" */
/** @import { Form } from "./dialogs.js" */

const ITEMS_PER_CALL = 1_000;
const MAX_FILE_BYTES = 5 * 1024 * 1024;
const ROWS_PREVIEWED = 5;
const UNKNOWN_ITEMS_NAMED = 10;

/** Why a seller's weights steer nothing, if they do not. @param {Seller} seller */
export function whyWeightsAreIdle({ sellerId, mode, schedule }) {
  if (mode !== "adaptive") return `${sellerId} is in full mode, which reads every product equally often`;
  return schedule?.status !== "ACTIVE" && `the schedule of ${sellerId} is off`;
}

/** @param {string} label @param {Partial<Weight>} known Without an item, the form asks for one. @param {ButtonOptions} [options] */
export function setWeightButton(label, known, options) {
  const body = () => [
    !known.itemNo && field("Item number", itemNoInput()),
    field(
      "Weight",
      numberInput("weight", 0, MAX_WEIGHT, { step: "any", required: true, value: known.weight }),
      "Its views or orders, in the same measure as the others. The default is 1.",
    ),
  ];
  /** @param {Record<string, string>} values */
  const submit = async (values) => {
    const [itemNo, weight] = [known.itemNo ?? Number(values.itemNo), Number(values.weight)];
    /** @type {WeightsSet} */
    const { unknown } = await put("demand", { items: [{ itemNo, weight }] });
    if (unknown.length)
      throw new Error(
        known.itemNo ? "The crawler no longer follows this product." : "itemNo is not that of a known product",
      );
    const done = `The weight of ${itemNo} is ${decimal(weight)}`;
    const idle = await get(path("products", itemNo))
      .then((/** @type {StoredProduct} */ { sellerId }) => get(path("sellers", sellerId)))
      .then(whyWeightsAreIdle, () => false);
    return idle ? warning(`${done}, but it has no effect while ${idle}.`) : `${done}.`;
  };
  const title = known.itemNo ? `Set the weight of ${known.itemNo}` : "Set a weight";
  return dialogButton(label, { title, body, submitLabel: "Set weight", submit }, { needs: "shop", ...options });
}

/** @param {Weight[]} weights */
async function sendWeights(weights) {
  const unknown = [];
  for (let start = 0; start < weights.length; start += ITEMS_PER_CALL) {
    try {
      /** @type {WeightsSet} */
      const outcome = await put("demand", { items: weights.slice(start, start + ITEMS_PER_CALL) });
      unknown.push(...outcome.unknown);
    } catch (error) {
      const progress = `It stopped after ${number(start)} of ${pluralise(weights.length, "row")}, and is safe to repeat.`;
      throw new Error(`${progress}\n${messageOf(error)}`, { cause: error });
    }
  }
  const done = `Set ${pluralise(weights.length - unknown.length, "weight")}.`;
  if (!unknown.length) return done;
  const named =
    unknown.slice(0, UNKNOWN_ITEMS_NAMED).join(", ") + (unknown.length > UNKNOWN_ITEMS_NAMED ? " and more" : "");
  return warning(`${done} Skipped ${pluralise(unknown.length, "unknown item")}: ${named}.`);
}

/** Shows how the file was read before anything is set. @param {Weight[]} weights @returns {Form} */
function previewForm(weights) {
  const highest = weights.reduce((most, { weight }) => Math.max(most, weight), 0);
  const body = () => [
    h("p", {}, `The highest is ${decimal(highest)}. Products that are not in the file keep their weights. It starts:`),
    table(weights.slice(0, ROWS_PREVIEWED), (row) => row.itemNo, [
      ["Item number", (row) => row.itemNo],
      ["Weight", (row) => decimal(row.weight), "number"],
    ]),
  ];
  const submitLabel = `Set ${pluralise(weights.length, "weight")}`;
  return { title: `${submitLabel}?`, body, submitLabel, submit: () => sendWeights(weights) };
}

export function uploadWeightsButton() {
  const file = { name: "file", type: "file", accept: ".csv,.tsv,.txt", required: true, "data-rule": "must be chosen" };
  const body = () =>
    field(
      "CSV file",
      h("input", file),
      "Its first row names the columns: itemNo, and one of weight, views, orders or demand. It may hold any seller's products.",
    );
  /** @param {unknown} _values @param {FormData} data */
  const submit = async (_values, data) => {
    const chosen = /** @type {File} */ (data.get("file"));
    if (chosen.size > MAX_FILE_BYTES) throw new Error("file must be at most 5 MB");
    const bytes = await chosen.arrayBuffer();
    throw new AskAgain("", previewForm(readDemandFile(new Uint8Array(bytes))));
  };
  const form = { title: "Upload weights", body, submitLabel: "Read the file", submit };
  return dialogButton("Upload weights", form, { needs: "shop", class: "primary" });
}
