// Where the user was on a page, kept in its history entry so that Back, Forward and a reload return there.

import { useState } from "preact/hooks";
import { address } from "./address";

interface FollowedLink {
  href: string | null;
  index: number;
  top: number;
}

/** Safari limits how often an entry may be rewritten. */
const SCROLL_REST_MS = 200;

/** The scroll position that is known already. Nothing while a page loads, when it is not the user's doing. */
let settledAt: number | null = null;
let timer = 0;

const entry = () => history.state as Record<string, unknown> | null;

export const recall = <T>(name: string) => entry()?.[name] as T | undefined;

export const remember = (name: string, value: unknown) => history.replaceState({ ...entry(), [name]: value }, "");

/** State that belongs to the history entry. */
export function useRemembered<T>(name: string): [T | undefined, (value: T) => void] {
  const [, redraw] = useState({});
  const { section, id } = address.peek();
  const set = (value: T) => {
    // A slow action may end after the user has gone on to another page.
    if (address.peek().section !== section || address.peek().id !== id) return;
    remember(name, value);
    redraw({});
  };
  return [recall<T>(name), set];
}

const linksTo = (href: string | null) =>
  [...document.querySelectorAll("a")].filter((link) => link.getAttribute("href") === href);

export function leavePlace() {
  settledAt = null;
  clearTimeout(timer);
}

/** Call it once the page has been drawn. */
export function returnToPlace() {
  scrollTo(0, recall<number>("scroll") ?? 0);
  const followed = recall<FollowedLink>("link");
  const link = followed && linksTo(followed.href)[followed.index];
  if (followed && link) {
    // What is above it may have grown or shrunk meanwhile.
    scrollBy(0, link.getBoundingClientRect().top - followed.top);
    link.focus({ preventScroll: true });
  }
  settledAt = scrollY;
}

function notePlace(followed: HTMLAnchorElement | null) {
  const href = followed?.getAttribute("href") ?? null;
  settledAt = scrollY;
  remember("scroll", scrollY);
  remember(
    "link",
    followed && { href, index: linksTo(href).indexOf(followed), top: followed.getBoundingClientRect().top },
  );
}

/** Takes over from the browser, which would restore the position before the page has its content. */
export function trackPlace() {
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(timer);
    if (settledAt !== null && settledAt !== scrollY) timer = window.setTimeout(() => notePlace(null), SCROLL_REST_MS);
  });
  addEventListener("hashchange", () => clearTimeout(timer));
  addEventListener("click", ({ target }) => {
    const link = target instanceof Element && target.closest("a");
    if (!link || settledAt === null) return;
    clearTimeout(timer);
    notePlace(link.closest("main") ? link : null);
  });
}
