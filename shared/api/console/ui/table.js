// Tables, which become stacked cards on a phone, and paging through a list.

import { pages } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { refresh } from "../lib/live.js";

/** @import { Child } from "../types.js" */
/** @import { Query } from "../lib/api.js" */

/**
 * @template T
 * @typedef {[title: string, cell: (row: T) => Child, kind?: "number" | "wide" | "buttons"]} Column
 */

/**
 * @template T
 * @param {T[]} rows @param {(row: T) => string | number} keyOf @param {Column<T>[]} columns
 * @param {Child} [whenEmpty]
 */
export function table(rows, keyOf, columns, whenEmpty) {
  if (!rows.length) return whenEmpty;
  const titles = columns.map(([title, , kind]) =>
    h("th", { scope: "col", class: kind }, h("span", { class: kind === "buttons" && "visually-hidden" }, title)),
  );
  /** @param {T} row */
  const cells = (row) => columns.map(([title, cell, kind]) => h("td", { class: kind, "data-label": title }, cell(row)));
  const body = rows.map((row) => h("tr", { "data-key": keyOf(row) }, cells(row)));
  return h("div", { class: "table" }, h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, body)));
}

/**
 * The current page of a list. The API's cursors only go forward, so earlier ones are kept for "Previous".
 * @template T
 */
export class Pager {
  /** @type {string[]} */
  #cursors = [];

  /** @param {string} path @param {Query & {limit: number}} query */
  constructor(path, query) {
    this.path = path;
    this.query = query;
  }

  /** @returns {Promise<{items: T[], controls: Child}>} */
  async read() {
    const cursors = this.#cursors;
    /** @type {T[]} */
    let items = [];
    let next = null;
    for await (const page of pages(this.path, { ...this.query, cursor: cursors.at(-1) })) {
      ({ items, nextCursor: next } = page);
      if (items.length) break;
    }
    // The list has shrunk, or ended exactly with the page before.
    if (!items.length && cursors.length && cursors === this.#cursors) {
      this.#cursors = cursors.slice(0, -1);
      return this.read();
    }
    const controls = h(
      "div",
      { class: "pager" },
      h("span", { class: "detail" }, `Page ${cursors.length + 1}`),
      this.#pageButton("Previous", cursors.length ? cursors.slice(0, -1) : null),
      this.#pageButton("Next", next ? [...cursors, next] : null),
    );
    return { items, controls: Boolean(next || cursors.length) && controls };
  }

  /**
   * Not `disabled`, which would drop the focus on the last page.
   * @param {string} label @param {string[] | null} cursors
   */
  #pageButton(label, cursors) {
    const onclick = () => {
      this.#cursors = cursors ?? this.#cursors;
      refresh();
    };
    return h("button", { type: "button", "aria-disabled": String(!cursors), onclick }, label);
  }
}
