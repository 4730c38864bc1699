// Where the user was on a page, kept in its history entry so that Back, Forward and a reload return there.

/** Safari limits how often an entry may be rewritten. */
const SCROLL_REST_MS = 200;

/**
 * The scroll position that is known already. Nothing while a page loads, when it is not the user's doing.
 * @type {number | null}
 */
let settledAt = null;
let timer = 0;

/** @param {string} name */
export const recall = (name) => history.state?.[name];

/** @param {string} name @param {unknown} value */
export const remember = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");

/** @param {string | null} href */
const linksTo = (href) => [...document.querySelectorAll("a")].filter((link) => link.getAttribute("href") === href);

export function leavePlace() {
  settledAt = null;
  clearTimeout(timer);
}

/** Call it once the page has been drawn. */
export function returnToPlace() {
  const [top, followed] = [recall("scroll"), recall("link")];
  if (top !== undefined) scrollTo(0, top);
  const link = followed && linksTo(followed.href)[followed.index];
  if (link) {
    // What is above it may have grown or shrunk meanwhile.
    scrollBy(0, link.getBoundingClientRect().top - followed.top);
    link.focus({ preventScroll: true });
  }
  settledAt = scrollY;
}

/** @param {HTMLAnchorElement | null} link The one that is being followed. */
function notePlace(link) {
  const href = link?.getAttribute("href") ?? null;
  settledAt = scrollY;
  remember("scroll", scrollY);
  remember("link", link && { href, index: linksTo(href).indexOf(link), top: link.getBoundingClientRect().top });
}

/** Takes over from the browser, which would restore the position before the page has its content. */
export function trackPlace() {
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(timer);
    if (settledAt !== null && settledAt !== scrollY) timer = window.setTimeout(() => notePlace(null), SCROLL_REST_MS);
  });
  addEventListener("click", ({ target }) => {
    const link = target instanceof Element && target.closest("a");
    if (!link || settledAt === null) return;
    clearTimeout(timer);
    notePlace(link.closest("main") ? link : null);
  });
}
