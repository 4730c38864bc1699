// Tables, which become stacked cards on a phone, and paging through a list.

import { pages, withQuery } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { refresh } from "../lib/live.js";
import { recall, remember } from "../lib/place.js";

/** @import { Child, List, Paged } from "../types.js" */
/** @import { Query } from "../lib/api.js" */

/**
 * @template T
 * @typedef {[title: string, cell: (row: T) => Child, kind?: "number" | "wide" | "text" | "buttons"]} Column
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
  #cursors;
  /** @type {{cursors: string[], until: number, page: List<T>} | undefined} */
  #kept;
  /** That of the first page as it was last read. A later page's would cover changes to rows that are out of sight. */
  #asOf;

  /**
   * @param {string} path @param {Query & {limit: number}} query
   * @param {{keepMs?: number, showsEmptyPages?: boolean}} options For lists that are costly to read: how long a page
   *   is shown before it is read again, and whether to stop at an empty one rather than search on.
   */
  constructor(path, query, { keepMs = 0, showsEmptyPages = false } = {}) {
    this.path = path;
    this.query = query;
    this.keepMs = keepMs;
    this.showsEmptyPages = showsEmptyPages;
    this.#cursors = recall(withQuery(path, query)) ?? [];
    this.#asOf = String(recall(`asOf ${path}`) ?? "");
  }

  /** @returns {Promise<Paged<T>>} */
  async read() {
    const cursors = this.#cursors;
    if (this.#kept?.cursors !== cursors || this.#kept.until <= Date.now()) {
      const page = await this.#fetch(cursors);
      // The list has shrunk, or ended exactly with the page before.
      if (!page.items.length && !page.nextCursor && cursors.length && cursors === this.#cursors) {
        this.#cursors = cursors.slice(0, -1);
        return this.read();
      }
      if (!cursors.length && cursors === this.#cursors) this.#asOf = page.asOf ?? "";
      this.#kept = { cursors, until: Date.now() + this.keepMs, page };
    }
    const { items, nextCursor: next } = this.#kept.page;
    const asOf = cursors.length ? this.#asOf : (this.#kept.page.asOf ?? "");
    const controls = h(
      "div",
      { class: "pager" },
      h("span", { class: "detail" }, `Page ${cursors.length + 1}`),
      this.#pageButton("Previous", cursors.length ? cursors.slice(0, -1) : null),
      this.#pageButton("Next", next ? [...cursors, next] : null),
    );
    return { items, controls: Boolean(next || cursors.length) && controls, asOf };
  }

  /** Makes the next `read` ask the API. */
  expire() {
    this.#kept = undefined;
  }

  /** @param {string[]} cursors @returns {Promise<List<T>>} */
  async #fetch(cursors) {
    /** @type {AsyncGenerator<List<T>>} */
    const list = pages(this.path, { ...this.query, cursor: cursors.at(-1) });
    for await (const page of list) if (page.items.length || this.showsEmptyPages) return page;
    return { items: [], nextCursor: null };
  }

  /**
   * Not `disabled`, which would drop the focus on the last page.
   * @param {string} label @param {string[] | null} cursors
   */
  #pageButton(label, cursors) {
    /** @param {Event} event */
    const onclick = async (event) => {
      if (!cursors) return;
      const card = /** @type {Element} */ (event.currentTarget).closest(".card");
      this.#cursors = cursors;
      remember(withQuery(this.path, this.query), cursors);
      if (this.#asOf) remember(`asOf ${this.path}`, this.#asOf);
      await refresh();
      // A new page is read from its first row.
      if (card && card.getBoundingClientRect().top < 0) card.scrollIntoView();
    };
    return h("button", { type: "button", "aria-disabled": String(!cursors), onclick }, label);
  }
}
