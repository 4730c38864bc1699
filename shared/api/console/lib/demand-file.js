// Reads weights from a spreadsheet. A file with any doubtful row is refused whole, rather than guessed at.

import { number } from "./format.js";
import { notationOf, readSpreadsheet, readings } from "./spreadsheet.js";

/** @import { Weight } from "../types.js" */

export const MAX_WEIGHT = 1_000_000;
const WEIGHT_TITLES = ["weight", "views", "orders", "demand"];
const MAX_FAULTS_SHOWN = 5;

/** @param {string[]} header @param {string[]} wanted */
function placesOf(header, wanted) {
  return header.flatMap((title, place) => (wanted.includes(title.toLowerCase().replace(/[\s_-]/g, "")) ? [place] : []));
}

/** @param {string[]} cells */
const isHeader = (cells) => placesOf(cells, ["itemno"]).length > 0 && placesOf(cells, WEIGHT_TITLES).length > 0;

/** @param {string[]} header @param {string[]} wanted */
function onlyPlaceOf(header, wanted) {
  const places = placesOf(header, wanted);
  if (places.length < 2) return places[0];
  throw new Error(
    `The file has the columns ${places.map((place) => header[place]).join(" and ")}. Keep only the one to use.`,
  );
}

/** @param {string} cell */
function readItemNo(cell) {
  const itemNo = Object.values(readings(cell)).find((reading) => Number.isSafeInteger(reading) && reading > 0);
  // `12.000` could be either of two numbers.
  if (!itemNo || /^\d+\.\d{3}$/.test(cell)) throw new Error(`“${cell.slice(0, 40)}” is not an item number`);
  if (cell.replace(/e.*|\D/gi, "").length < String(itemNo).length)
    throw new Error(`the spreadsheet has rounded the item number to ${cell}; format that column as text`);
  return itemNo;
}

/** @param {string} cell @param {"point" | "comma" | null} notation The column's, if that can be told. */
function readWeight(cell, notation) {
  const meanings = readings(cell);
  const [one, other = one] = Object.values(meanings).filter((reading) => reading >= 0);
  const weight = one === other ? one : notation && meanings[notation];
  if (weight === null)
    throw new Error(`${cell} could be ${one} or ${other}; save the column without thousands separators`);
  if (weight === undefined || weight > MAX_WEIGHT)
    throw new Error(`the weight must be a number from 0 to ${number(MAX_WEIGHT)}, not “${cell.slice(0, 40)}”`);
  return weight;
}

/** @param {Uint8Array} bytes @returns {Weight[]} */
export function readDemandFile(bytes) {
  const sheet = readSpreadsheet(bytes, isHeader);
  if (!sheet) throw new Error("No row names the columns: itemNo, and one of weight, views, orders or demand.");
  const { header, rows, delimiter } = sheet;
  const itemColumn = onlyPlaceOf(header, ["itemno"]) ?? 0;
  const weightColumn = onlyPlaceOf(header, ["weight"]) ?? onlyPlaceOf(header, WEIGHT_TITLES) ?? 0;
  // Where commas separate the cells, a point comes before the decimals.
  const notation =
    notationOf(rows.map(({ cells }) => cells[weightColumn] ?? "")) ?? (delimiter === "," ? "point" : null);
  /** @type {Map<number, number>} */
  const rowByItem = new Map();
  const weights = [];
  const faults = [];
  for (const { number: row, cells } of rows) {
    try {
      // As when 1,200 is written without quotes.
      if (cells.some((cell, place) => cell && place > header.findLastIndex(Boolean)))
        throw new Error("it has more cells than the header");
      const itemNo = readItemNo(cells[itemColumn] ?? "");
      if (rowByItem.has(itemNo)) throw new Error(`${itemNo} is in row ${rowByItem.get(itemNo)} too`);
      rowByItem.set(itemNo, row);
      weights.push({ itemNo, weight: readWeight(cells[weightColumn] ?? "", notation) });
    } catch (fault) {
      faults.push(`Row ${row}: ${/** @type {Error} */ (fault).message}.`);
    }
  }
  const more = faults.length > MAX_FAULTS_SHOWN ? [`And ${number(faults.length - MAX_FAULTS_SHOWN)} more.`] : [];
  if (faults.length) throw new Error(["No weight was set.", ...faults.slice(0, MAX_FAULTS_SHOWN), ...more].join("\n"));
  if (!weights.length) throw new Error("The file has no rows below its header.");
  return weights;
}
