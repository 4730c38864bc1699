// The buttons that export a list of products.

import { h } from "../lib/dom.js";
import { exportProducts } from "../lib/export.js";
import { number, pluralise } from "../lib/format.js";
import { refresh } from "../lib/live.js";
import { button } from "./controls.js";
import { checkbox, pageField } from "./fields.js";

/** @import { Source } from "../lib/export.js" */

/** Returns the function that draws them. @param {Source} source */
export function exporter(source) {
  let progress = "";

  /** @param {"csv" | "jsonl"} format */
  const save = async (format) => {
    const isBySize = Boolean(document.querySelector("[name=bySize]:checked"));
    progress = "Exporting…";
    refresh();
    try {
      const { products, rows } = await exportProducts(
        source,
        format,
        isBySize,
        (count) => (progress = `${number(count)} exported…`),
      );
      return `Exported ${pluralise(products, "product")}${isBySize ? ` in ${pluralise(rows, "row")}` : ""}.`;
    } finally {
      progress = "";
    }
  };

  return () => [
    progress && h("span", { class: "detail" }, progress),
    pageField("One row for each size", checkbox("bySize")),
    button("Export CSV", () => save("csv"), { needs: "read" }),
    button("Export JSONL", () => save("jsonl"), { needs: "read" }),
  ];
}
