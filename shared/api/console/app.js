// Handles sign-in and routing, and keeps the current page up to date.

import { get, hasStatus, messageOf, session } from "./lib/api.js";
import { byId, h, patch } from "./lib/dom.js";
import { capitalised } from "./lib/format.js";
import { watch } from "./lib/live.js";
import { agentsPage } from "./pages/agents.js";
import { changesPage } from "./pages/changes.js";
import { deliveriesPage } from "./pages/deliveries.js";
import { findProductPage } from "./pages/find-product.js";
import { overviewPage } from "./pages/overview.js";
import { productPage } from "./pages/product.js";
import { runPage } from "./pages/run.js";
import { sellerPage } from "./pages/seller.js";
import { sellersPage } from "./pages/sellers.js";
import { navigation, notices } from "./ui/frame.js";
import { card, empty, heading, link } from "./ui/parts.js";

/** @import { Child, Page, Status } from "./types.js" */

/** @type {Record<string, Page>} */
const PAGES = {
  "/": overviewPage,
  "/sellers": sellersPage,
  "/sellers/:id": sellerPage,
  "/runs/:id": runPage,
  "/changes": changesPage,
  "/products": findProductPage,
  "/products/:id": productPage,
  "/agents": agentsPage,
  "/deliveries": deliveriesPage,
};

const main = byId("page");
const keyInput = /** @type {HTMLInputElement} */ (byId("key"));
/** @type {string | null} */
let shownPath = null;

/** @param {string} title @param {string} detail */
function errorPage(title, detail) {
  return [heading(title), card({}, empty(capitalised(detail), link("", "Go to the overview")))];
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
    try {
      status = /** @type {Status} */ (await get("status"));
      const content = await render(status);
      if (isCurrent()) draw(content);
      isDrawn ||= isCurrent();
    } catch (error) {
      if (!isCurrent()) return false;
      if (hasStatus(error, 401)) showSignIn("The key is no longer accepted. Sign in again.");
      else if (isDrawn) refreshError = messageOf(error);
      else draw(errorPage(hasStatus(error, 404) ? "Not found" : "This page could not be loaded", messageOf(error)));
    }
    if (!isCurrent()) return false;
    patch(byId("nav"), navigation(section, status));
    patchKeepingFocus(byId("notices"), notices(status, refreshError));
    return Boolean(status?.backlog.openRuns);
  });
}

function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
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
  for (const id of ["page", "notices", "toasts"]) byId(id).replaceChildren();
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

byId("starting").remove();
if (session.isOpen()) showConsole();
else showSignIn();
