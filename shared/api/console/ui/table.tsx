// Tables, which become stacked cards on a phone, and the controls of a list's pages.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ListPage } from "../api/lists";
import { t } from "../language/language";
import type { Paged } from "../state/paging";

export type Column<Row> = [
  title: string,
  cell: (row: Row) => ComponentChildren,
  kind?: "number" | "wide" | "text" | "buttons",
];

interface TableProps<Row> {
  rows: Row[];
  keyOf: (row: Row) => string | number;
  columns: Column<Row>[];
  empty?: ComponentChildren;
}

export const actionsColumn = <Row,>(cell: (row: Row) => ComponentChildren): Column<Row> => [
  t("table.actions"),
  cell,
  "buttons",
];

export function Table<Row>({ rows, keyOf, columns, empty }: TableProps<Row>) {
  if (!rows.length) return <>{empty}</>;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(([title, , kind]) => (
              <th scope="col" class={kind}>
                <span class={kind === "buttons" ? "visually-hidden" : undefined}>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(([title, cell, kind]) => (
                <td class={kind} data-label={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Pager({ of: { cursors, page, goTo } }: { of: Paged<ListPage<unknown>> }) {
  const box = useRef<HTMLDivElement>(null);
  const hasTurned = useRef(false);
  // A new page is read from its first row.
  useLayoutEffect(() => {
    const card = box.current?.closest(".card");
    if (hasTurned.current && card && card.getBoundingClientRect().top < 0) card.scrollIntoView();
  }, [cursors.length]);
  if (!cursors.length && !page.nextCursor) return null;

  // Not `disabled`, which would drop the focus on the last page.
  const turnButton = (label: string, target: string[] | null) => {
    const turn = () => {
      hasTurned.current = true;
      if (target) goTo(target);
    };
    return (
      <button type="button" aria-disabled={!target} onClick={turn}>
        {label}
      </button>
    );
  };
  return (
    <div class="pager" ref={box}>
      <span class="detail">{t("table.pageNumber", { number: cursors.length + 1 })}</span>
      {turnButton(t("table.previous"), cursors.length ? cursors.slice(0, -1) : null)}
      {turnButton(t("table.next"), page.nextCursor ? [...cursors, page.nextCursor] : null)}
    </div>
  );
}
