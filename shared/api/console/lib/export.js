// Products as a file, read from the API page by page. It matches `crawlctl products export`.

import { pages } from "./api.js";

/** @import { List, Option, StoredProduct } from "../types.js" */
/** @import { Query } from "./api.js" */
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

const SIZE_COLUMNS = /** @type {const} */ (["optionNo", "color", "size", "stock"]);

/** A product without options has one row, with its own stock. @param {StoredProduct} product */
function sizesOf({ options, totalStock }) {
  if (!options.length) return [{ optionNo: null, color: null, size: null, stock: totalStock }];
  return options.map(({ optionNo, color, size, stock }) => ({ optionNo, color, size, stock }));
}

/** @typedef {{type: string, head: string, lines: (product: StoredProduct) => string[]}} Layout */

/** @param {boolean} isBySize @returns {Layout} */
function csv(isBySize) {
  const columns = Object.entries(COLUMNS).filter(([title]) => !isBySize || title !== "options");
  return {
    type: "text/csv",
    // Excel reads Korean as UTF-8 only after a byte order mark.
    head: `\uFEFF${csvRow([...columns.map(([title]) => title), ...(isBySize ? SIZE_COLUMNS : [])])}`,
    lines(product) {
      const cells = columns.map(([, cell]) => cell(product));
      if (!isBySize) return [csvRow(cells)];
      return sizesOf(product).map((size) => csvRow([...cells, ...SIZE_COLUMNS.map((title) => size[title])]));
    },
  };
}

/** @param {boolean} isBySize @returns {Layout} */
function jsonl(isBySize) {
  /** @param {StoredProduct} product */
  const rows = (product) =>
    isBySize ? sizesOf(product).map((size) => ({ ...product, options: undefined, ...size })) : [product];
  return {
    type: "application/jsonl",
    head: "",
    lines: (product) => rows(product).map((row) => `${JSON.stringify(row)}\n`),
  };
}

/** @typedef {{path: string, query: Query, name: string}} Source A list of products, and the stem of its file's name. */

/**
 * Saves the file once it is complete, and returns the numbers of products and rows in it.
 * @param {Source} source @param {"csv" | "jsonl"} format @param {boolean} isBySize
 * @param {(products: number) => void} onProgress
 */
export async function exportProducts({ path, query, name }, format, isBySize, onProgress) {
  const { type, head, lines } = { csv, jsonl }[format](isBySize);
  // The browser can keep blobs on disk, so only one page is held as text.
  const parts = [new Blob([head])];
  const count = { products: 0, rows: 0 };
  /** @type {AsyncGenerator<List<StoredProduct>>} */
  const list = pages(path, { ...query, limit: 200 });
  for await (const { items } of list) {
    const rows = items.flatMap(lines);
    parts.push(new Blob(rows));
    count.products += items.length;
    count.rows += rows.length;
    onProgress(count.products);
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type }));
  link.download = `${name}${isBySize ? "-by-size" : ""}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return count;
}
