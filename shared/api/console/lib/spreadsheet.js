// CSV as spreadsheets save it: any of their encodings, delimiters and line ends.

import Papa from "papaparse";

/** @typedef {{number: number, cells: string[]}} Row One that is not blank, numbered as the spreadsheet shows it. */

const DELIMITERS = [",", ";", "\t"];

/** @param {Uint8Array} bytes */
function encodingsOf(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return ["utf-16le"];
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return ["utf-16be"];
  // Without a byte order mark, UTF-16 shows by the zero halves of its ASCII characters.
  const zeros = [0, 1].map((half) => bytes.filter((byte, index) => byte === 0 && index % 2 === half).length);
  const [even = 0, odd = 0] = zeros;
  if (Math.max(even, odd) * 8 > bytes.length) return [odd > even ? "utf-16le" : "utf-16be"];
  // Only ASCII cells are used, so the last, which takes any bytes, cannot misread one.
  return ["utf-8", "euc-kr", "windows-1252"];
}

/** @param {Uint8Array} bytes */
function decode(bytes) {
  const signature = String.fromCharCode(...bytes.subarray(0, 4));
  if (signature === "PK\x03\x04" || signature === "\xd0\xcf\x11\xe0")
    throw new Error("This is a workbook, not CSV. Save or export it as CSV first.");
  for (const encoding of encodingsOf(bytes)) {
    try {
      const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
      // Old tools end a file with Ctrl-Z.
      return text.replace(/\r\n?/g, "\n").replaceAll("\x1a", "");
    } catch {
      continue;
    }
  }
  throw new Error("This is not UTF-8, UTF-16 or CP949 text. Save the file as CSV UTF-8.");
}

/** `="007"` keeps Excel from dropping zeros, and the parser leaves in quotes that follow a space. @param {string} cell */
function clean(cell) {
  const trimmed = cell.replace(/[\u200B\uFEFF]/g, "").trim();
  return trimmed.replace(/^=?"(.*)"$/s, "$1").trim();
}

/**
 * The header is the first row that passes the test under some delimiter. Titles and `sep=;` may come before it.
 * @param {Uint8Array} bytes @param {(cells: string[]) => boolean} isHeader
 * @returns {{header: string[], rows: Row[], delimiter: string} | null}
 */
export function readSpreadsheet(bytes, isHeader) {
  const text = decode(bytes);
  for (const delimiter of DELIMITERS) {
    /** @type {Papa.ParseResult<string[]>} */
    const { data, errors } = Papa.parse(text, { delimiter, newline: "\n" });
    const all = data.map((cells, index) => ({ number: index + 1, cells: cells.map(clean) }));
    const header = all.find(({ cells }) => isHeader(cells));
    if (!header) continue;
    const [error] = errors;
    if (error) throw new Error(`Row ${(error.row ?? 0) + 1} has a quote that is not closed, or is out of place.`);
    // Files that were joined repeat their header.
    const rows = all
      .slice(header.number)
      .filter(({ cells }) => cells.some(Boolean) && String(cells) !== String(header.cells));
    return { header: header.cells, rows, delimiter };
  }
  return null;
}

/** Which sign comes before the decimals. The other one, a space or an apostrophe may group the thousands. */
const NOTATIONS = {
  point: /^\+?(\d*|[1-9]\d{0,2}(?:[,\s'’]\d{3})+)(?:\.(\d*))?(e[+-]?\d+)?$/i,
  comma: /^\+?(\d*|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,(\d*))?(e[+-]?\d+)?$/i,
};

/** What a cell means in each notation: NaN where it is no number, or a negative one. @param {string} cell */
export function readings(cell) {
  /** @param {RegExp} notation */
  const read = (notation) => {
    const [, whole = "", decimals = "", exponent = ""] = notation.exec(cell) ?? [];
    return Number(`${whole.replace(/\D/g, "")}.${decimals}${exponent}`);
  };
  return { point: read(NOTATIONS.point), comma: read(NOTATIONS.comma) };
}

/** The notation that some cell demands, unless another demands the opposite. @param {string[]} cells */
export function notationOf(cells) {
  const all = cells.map(readings);
  const needsPoint = all.some(({ point, comma }) => point >= 0 && Number.isNaN(comma));
  const needsComma = all.some(({ point, comma }) => comma >= 0 && Number.isNaN(point));
  if (needsPoint === needsComma) return null;
  return needsPoint ? "point" : "comma";
}
