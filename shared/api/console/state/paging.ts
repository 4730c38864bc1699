// The current page of a list. The API's cursors only go forward, so earlier ones are kept for "Previous".

import type { ListPage, ReadPage } from "../api/lists";
import { useLive } from "./live";
import { useRemembered } from "./place";

interface Position {
  cursors: string[];
  /** That of the first page as it was last read. A later page's would cover changes to rows that are out of sight. */
  asOf?: string;
}

export interface Paged<Page> extends Position {
  page: Page;
  goTo: (cursors: string[]) => void;
}

interface PagingOptions {
  /** How long a page is shown before it is read again. */
  keepMs?: number;
  /** Stops at an empty page rather than search on, for a list that is costly to search. */
  showsEmptyPages?: boolean;
  /** It is read again at once when this changes. */
  edition?: number;
}

/** `name` tells the list from the page's others, and changes with whatever `read` depends on. */
export function usePaged<Page extends ListPage<unknown>>(
  name: string,
  read: ReadPage<Page>,
  options: PagingOptions = {},
): Paged<Page> | undefined {
  const [position = { cursors: [] }, setPosition] = useRemembered<Position>(name);

  async function readAt(cursors: string[]): Promise<Position & { page: Page }> {
    let page = await read(cursors.at(-1));
    while (!page.items.length && page.nextCursor && !options.showsEmptyPages) page = await read(page.nextCursor);
    // The list has shrunk, or ended exactly with the page before.
    if (!page.items.length && !page.nextCursor && cursors.length) return readAt(cursors.slice(0, -1));
    return { page, cursors, asOf: cursors.length ? position.asOf : page.asOf };
  }

  const key = JSON.stringify([name, position.cursors, options.edition]);
  const shown = useLive(key, () => readAt(position.cursors), options.keepMs);
  return shown && { ...shown, goTo: (cursors) => setPosition({ cursors, asOf: shown.asOf }) };
}
