// A seller's catalogue as a file, read from the API page by page. It matches `crawlctl products export`.

import { pages, path } from "./api.js";

/** @import { List, Option, StoredProduct } from "../types.js" */
/** @typedef {string | number | boolean | null} Cell */

/** @type {Record<string, (product: StoredProduct) => Cell>} */
const COLUMNS = {
  itemNo: (product) => product.itemNo,
  sellerId: (product) => product.sellerId,
  name: (product) => product.name,
  brand: (product) => product.brand,
  price: (product) => product.price,
  originalPrice: (product) => product.originalPrice,
  discountRate: (product) => product.discountRate,
  currency: (product) => product.currency,
  soldOut: (product) => product.soldOut,
  listed: (product) => product.listed,
  totalStock: (product) => product.totalStock,
  options: (product) => product.options.map(optionText).join(" | "),
  categories: (product) => product.categories.map(({ name }) => name).join(" > "),
  origin: (product) => product.origin,
  condition: (product) => product.condition,
  shippingType: (product) => product.shipping.type,
  shippingFee: (product) => product.shipping.fee,
  url: (product) => product.url,
  images: (product) => product.images.join(" "),
  version: (product) => product.version,
  priceCheckedAt: (product) => product.priceCheckedAt,
  stockCheckedAt: (product) => product.stockCheckedAt,
  brandCode: (product) => product.brandCode,
  brandNameKr: (product) => product.brandNameKr,
  sellingPrice: (product) => product.sellingPrice,
  shippingFeeType: (product) => product.shipping.feeType,
  customsDuty: (product) => product.shipping.customsDuty,
};

/** @param {Option} option */
function optionText({ color, size, optionNo, stock }) {
  return `${[color, size].filter(Boolean).join(" ") || optionNo}: ${stock}`;
}

/** @param {Cell} value */
function csvCell(value) {
  if (typeof value === "number") return String(value);
  const text = String(value ?? "");
  const isFormula = /^([\t\r\n]|\s*[=+\-@＝＋－＠])/.test(text);
  // Always quoted, so that a spreadsheet set to split on semicolons starts no new cell.
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** @param {Cell[]} cells */
const csvRow = (cells) => `${cells.map(csvCell).join(",")}\r\n`;

/** @type {Record<"csv" | "jsonl", {type: string, head: string, line: (product: StoredProduct) => string}>} */
const FORMATS = {
  csv: {
    type: "text/csv",
    // Excel reads Korean as UTF-8 only after a byte order mark.
    head: `\uFEFF${csvRow(Object.keys(COLUMNS))}`,
    line: (product) => csvRow(Object.values(COLUMNS).map((cell) => cell(product))),
  },
  jsonl: { type: "application/jsonl", head: "", line: (product) => `${JSON.stringify(product)}\n` },
};

/**
 * Saves the file once it is complete, and returns the number of products in it.
 * @param {string} sellerId @param {keyof FORMATS} format @param {(count: number) => void} onProgress
 */
export async function exportCatalogue(sellerId, format, onProgress) {
  const { type, head, line } = FORMATS[format];
  // The browser can keep blobs on disk, so only one page is held as text.
  const parts = [new Blob([head])];
  let count = 0;
  /** @type {AsyncGenerator<List<StoredProduct>>} */
  const catalogue = pages(path("sellers", sellerId, "products"), { limit: 200 });
  for await (const { items } of catalogue) {
    parts.push(new Blob(items.map(line)));
    count += items.length;
    onProgress(count);
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type }));
  link.download = `${sellerId}-products.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return count;
}
