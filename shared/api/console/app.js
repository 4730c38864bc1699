// Handles sign-in and routing, and keeps the current page up to date.

import { get, hasStatus, messageOf, session } from "./lib/api.js";
import { byId, h, patch } from "./lib/dom.js";
import { sentence } from "./lib/format.js";
import { watch } from "./lib/live.js";
import { leavePlace, returnToPlace, trackPlace } from "./lib/place.js";
import { pressEnded } from "./lib/press.js";
import { agentsPage } from "./pages/agents.js";
import { changesPage } from "./pages/changes.js";
import { checksPage } from "./pages/checks.js";
import { deliveriesPage } from "./pages/deliveries.js";
import { demandPage } from "./pages/demand.js";
import { destinationsPage } from "./pages/destinations.js";
import { holdsPage } from "./pages/holds.js";
import { keysPage } from "./pages/keys.js";
import { overviewPage } from "./pages/overview.js";
import { productPage } from "./pages/product.js";
import { productsPage } from "./pages/products.js";
import { runPage } from "./pages/run.js";
import { sellerPage } from "./pages/seller.js";
import { sellersPage } from "./pages/sellers.js";
import { closeDialogs } from "./ui/dialogs.js";
import { navigation, notices, sessionNotes } from "./ui/frame.js";
import { card, empty, heading, link } from "./ui/parts.js";

/** @import { Child, Page, Status } from "./types.js" */

/** @type {Record<string, Page>} */
const PAGES = {
  "/": overviewPage,
  "/sellers": sellersPage,
  "/sellers/:id": sellerPage,
  "/runs/:id": runPage,
  "/changes": changesPage,
  "/products": productsPage,
  "/products/:id": productPage,
  "/agents": agentsPage,
  "/holds": holdsPage,
  "/checks": checksPage,
  "/demand": demandPage,
  "/destinations": destinationsPage,
  "/deliveries": deliveriesPage,
  "/keys": keysPage,
};

const main = byId("page");
const keyInput = /** @type {HTMLInputElement} */ (byId("key"));
/** @type {string | null} */
let shownPath = null;

/** @param {string} title @param {string} detail */
function errorPage(title, detail) {
  return [heading(title), card({}, empty(sentence(detail), link("", "Go to the overview")))];
}

/** @type {Page} */
const unknownPage = () => async () => errorPage("Not found", "The console has no page at this address.");

/** @param {Element} region @param {Child[]} content */
function patchKeepingFocus(region, content) {
  const hadFocus = region.contains(document.activeElement);
  patch(region, content);
  // If the focused element was removed, keyboard navigation would restart at the top of the document.
  if (hadFocus && !region.contains(document.activeElement)) main.focus({ preventScroll: true });
}

/** @param {Child[]} content */
function draw(content) {
  patchKeepingFocus(main, content);
  document.title = `${main.querySelector("h1")?.textContent ?? "Loading"} · MUSTIT crawler`;
}

function route() {
  leavePlace();
  const [, path = "", query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const [section = "", id = ""] = path.split("/");
  const render = (PAGES[id ? `/${section}/:id` : `/${section}`] ?? unknownPage)({
    id,
    query: new URLSearchParams(query),
  });
  // When only the query changes, keep the page so that the filter being edited keeps the focus.
  if (path !== shownPath) {
    closeDialogs();
    draw([h("div", { class: "loading", "data-key": "loading" }, "Loading…")]);
    patch(byId("nav"), navigation(section));
    if (shownPath !== null) main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  shownPath = path;
  let isDrawn = false;
  watch(async (isCurrent) => {
    /** @type {Status | undefined} */
    let status;
    let refreshError = null;
    let hasFailed = false;
    try {
      await session.identify();
      status = /** @type {Status} */ (await get("status"));
      if (!isCurrent()) return false;
      const content = await render(status);
      await pressEnded();
      if (!isCurrent()) return false;
      draw(content);
    } catch (error) {
      await pressEnded();
      if (!isCurrent()) return false;
      if (hasStatus(error, 401)) showSignIn("The key is no longer accepted. Sign in again.");
      else if (hasStatus(error, 404)) draw(errorPage("Not found", messageOf(error)));
      else if (isDrawn) refreshError = messageOf(error);
      else draw(errorPage("This page could not be loaded", messageOf(error)));
      hasFailed = true;
    }
    if (!isCurrent()) return false;
    patch(byId("nav"), navigation(section, status));
    patch(byId("session"), sessionNotes());
    patchKeepingFocus(byId("notices"), notices(status, refreshError, main.querySelector(".waiting") !== null));
    // Only now is everything above the place drawn.
    if (!isDrawn && !hasFailed) returnToPlace();
    isDrawn ||= !hasFailed;
    return Boolean(status?.backlog.openRuns);
  });
}

function showConsole() {
  byId("sign-in-page").hidden = true;
  byId("shell").hidden = false;
  route();
}

function showSignIn(reason = "") {
  session.close();
  watch(null);
  closeDialogs();
  for (const id of ["page", "nav", "session", "notices", "toasts"]) byId(id).replaceChildren();
  shownPath = null;
  byId("shell").hidden = true;
  byId("sign-in-page").hidden = false;
  byId("sign-in-error").textContent = reason;
  document.title = "Sign in · MUSTIT crawler";
  keyInput.focus();
}

byId("sign-in").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await session.open(keyInput.value.trim());
    keyInput.value = "";
    showConsole();
    byId("shell").focus();
  } catch (error) {
    byId("sign-in-error").textContent = hasStatus(error, 401) ? "That key was not accepted." : messageOf(error);
    keyInput.select();
  }
});
byId("sign-out").addEventListener("click", () => showSignIn());
byId("skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", () => session.isOpen() && route());

trackPlace();
byId("starting").remove();
if (session.isOpen()) showConsole();
else showSignIn();
