// The address after `#/`, which names the page and holds its filters, so that a view can be shared and returned to.

import { signal } from "@preact/signals";
import type { Status } from "../api/types";

export interface Address {
  section: string;
  id: string;
  query: URLSearchParams;
}

/** What every page is given. */
export interface PageProps extends Address {
  status: Status;
}

function parse(): Address {
  const [, path = "", query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const [section = "", id = ""] = path.split("/");
  return { section, id, query: new URLSearchParams(query) };
}

export const address = signal(parse());

export const followAddress = () => addEventListener("hashchange", () => (address.value = parse()));

/** Leaves out empty values. */
export function hrefOf(path: string, query: Record<string, string | null | undefined> = {}) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length ? `#/${path}?${new URLSearchParams(given)}` : `#/${path}`;
}

/** Puts another page in this one's place, and resolves once this one has gone. */
export async function leaveFor(path: string) {
  location.replace(hrefOf(path));
  await new Promise((resolve) => addEventListener("hashchange", () => setTimeout(resolve), { once: true }));
}
