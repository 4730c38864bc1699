// Lists, which come a page at a time, and the reads that several pages share.

import { api, reply } from "./client";

export interface ListPage<T> {
  items: T[];
  nextCursor?: string | null;
  asOf?: string;
}

export type ReadPage<Page> = (cursor?: string) => Promise<Page>;

const LONG_PAGE = 200;

/** A page may be short or empty; only a null cursor marks the end. */
export async function* pagesOf<Page extends ListPage<unknown>>(read: ReadPage<Page>, cursor?: string | null) {
  do {
    const page = await read(cursor ?? undefined);
    yield page;
    cursor = page.nextCursor;
  } while (cursor);
}

/** For short lists. */
export async function readAll<T>(
  read: (options: { params: { query: { limit: number; cursor?: string } } }) => Promise<{ data?: ListPage<T> }>,
) {
  const items: T[] = [];
  const readPage = (cursor?: string) => reply(read({ params: { query: { limit: LONG_PAGE, cursor } } }));
  for await (const page of pagesOf(readPage)) items.push(...page.items);
  return items;
}

export const readSellers = () => readAll((options) => api.GET("/v1/sellers", options));
export const readDestinations = () => readAll((options) => api.GET("/v1/destinations", options));
export const readSeller = (id: string) => reply(api.GET("/v1/sellers/{id}", { params: { path: { id } } }));
export const readRun = (id: string) => reply(api.GET("/v1/runs/{id}", { params: { path: { id } } }));
export const readDestination = (name: string) =>
  reply(api.GET("/v1/destinations/{name}", { params: { path: { name } } }));
export const readProduct = (itemNo: number) =>
  reply(api.GET("/v1/products/{itemNo}", { params: { path: { itemNo } } }));

/** Newest first. */
export function readHistory(itemNo: number, limit: number, cursor?: string) {
  return reply(api.GET("/v1/products/{itemNo}/events", { params: { path: { itemNo }, query: { limit, cursor } } }));
}
