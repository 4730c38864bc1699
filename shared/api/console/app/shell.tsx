// The frame around the current page, and what is shown while that loads or if it cannot.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, hasStatus, reply } from "../api/client";
import type { Status } from "../api/types";
import { diagnostic, moment } from "../language/format";
import { t } from "../language/language";
import { explain } from "../language/refusals";
import { AgentsPage } from "../pages/agents";
import { ChangesPage } from "../pages/changes";
import { ChecksPage } from "../pages/checks";
import { DeliveriesPage } from "../pages/deliveries";
import { DemandPage } from "../pages/demand";
import { DestinationsPage } from "../pages/destinations";
import { HoldsPage } from "../pages/holds";
import { KeysPage } from "../pages/keys";
import { OfferRulesPage } from "../pages/offer-rules";
import { OverviewPage } from "../pages/overview";
import { ProductPage } from "../pages/product";
import { ProductsPage } from "../pages/products";
import { PurchasesPage } from "../pages/purchases";
import { RunPage } from "../pages/run";
import { SellerPage } from "../pages/seller";
import { SellersPage } from "../pages/sellers";
import { activePoolPause, PauseButton } from "../parts/crawling";
import { type PageProps, address, hrefOf } from "../state/address";
import { firstReads, noteStatus, readFailure, useLive } from "../state/live";
import { leavePlace, returnToPlace } from "../state/place";
import { identify, signOut } from "../state/session";
import { closeDialog, DialogHost } from "../ui/dialogs";
import { Card, Empty, Heading, Notice } from "../ui/layout";
import { report, Toasts } from "../ui/toasts";
import { Sidebar } from "./navigation";

const PAGES: Record<string, (props: PageProps) => ComponentChildren> = {
  "/": OverviewPage,
  "/purchases": PurchasesPage,
  "/sellers": SellersPage,
  "/sellers/:id": SellerPage,
  "/runs/:id": RunPage,
  "/products": ProductsPage,
  "/products/:id": ProductPage,
  "/offers": OfferRulesPage,
  "/changes": ChangesPage,
  "/holds": HoldsPage,
  "/checks": ChecksPage,
  "/demand": DemandPage,
  "/destinations": DestinationsPage,
  "/deliveries": DeliveriesPage,
  "/agents": AgentsPage,
  "/keys": KeysPage,
};

function ErrorPage({ title, detail }: { title: string; detail: string }) {
  return (
    <>
      <Heading title={title} />
      <Card>
        <Empty title={detail}>
          <a href={hrefOf("")}>{t("shell.goOverview")}</a>
        </Empty>
      </Card>
    </>
  );
}

const UnknownPage = () => <ErrorPage title={t("shell.notFound")} detail={t("shell.consoleHasNo")} />;

function SystemNotices({ status }: { status: Status }) {
  const pause = activePoolPause(status);
  return (
    <>
      {status.crawlPaused && (
        <Notice tone="warn" title={t("common.crawlingPaused")} detail={t("shell.noRequestLeaves")}>
          <PauseButton target="crawl" status={status} />
        </Notice>
      )}
      {status.deliveryPaused && (
        <Notice tone="warn" title={t("shell.deliveryPaused")} detail={t("shell.productEventsKept")}>
          <PauseButton target="delivery" status={status} />
        </Notice>
      )}
      {pause && (
        <div class="pool-pause">
          <Notice
            tone="warn"
            title={t("shell.backingOffFrom", { time: moment(pause.until) })}
            detail={diagnostic(pause.cause)}
          />
        </div>
      )}
    </>
  );
}

/** A page stays hidden until all its parts have been read, so that nothing moves under the pointer as they arrive. */
function Content({ status, main }: { status?: Status; main: { current: HTMLElement | null } }) {
  const [isDrawn, setDrawn] = useState(false);
  const [failure, unread] = [readFailure.value, firstReads.value];
  const { section, id } = address.value;
  const Page = PAGES[id ? `/${section}/:id` : `/${section}`] ?? UnknownPage;

  // The page's own effects have run by now, so its parts are counted.
  useLayoutEffect(() => {
    if (status && firstReads.peek() === 0) setDrawn(true);
  }, [status, unread]);
  useLayoutEffect(() => {
    if (isDrawn) returnToPlace();
    return leavePlace;
  }, [isDrawn]);

  const isMissing = hasStatus(failure, 404);
  const isShown = isDrawn && !isMissing;
  return (
    <div class="content">
      <div class="notices" role="status">
        {Boolean(failure) && isShown && <Notice tone="bad" title={t("shell.pageOutDate")} detail={explain(failure)} />}
        {status && <SystemNotices status={status} />}
      </div>
      <main ref={main} tabIndex={-1}>
        {!isShown &&
          (failure ? (
            <ErrorPage title={isMissing ? t("shell.notFound") : t("shell.pageCouldNot")} detail={explain(failure)} />
          ) : (
            <div class="loading">{t("shell.loading")}</div>
          ))}
        <div class="stack" hidden={!isShown}>
          {status && <Page {...address.value} status={status} />}
        </div>
      </main>
    </div>
  );
}

async function readStatus() {
  await identify();
  const status = await reply(api.GET("/v1/status"));
  noteStatus(status);
  return status;
}

export function Shell() {
  const { section, id } = address.value;
  const path = `${section}/${id}`;
  const latest = useLive(path, async () => ({ path, status: await readStatus() }));
  const [shell, main, hasNavigated] = [useRef<HTMLDivElement>(null), useRef<HTMLElement>(null), useRef(false)];

  // When only the query changes, the page stays, so that the filter being edited keeps the focus.
  useLayoutEffect(() => {
    (hasNavigated.current ? main : shell).current?.focus({ preventScroll: true });
    hasNavigated.current = true;
    return () => {
      closeDialog();
      readFailure.value = null;
    };
  }, [path, shell, main, hasNavigated]);

  const isKeyRefused = hasStatus(readFailure.value, 401);
  useLayoutEffect(() => {
    if (isKeyRefused) signOut(t("shell.keyNoLonger"));
    return report;
  }, [isKeyRefused]);

  return (
    <>
      <div class="shell" ref={shell} tabIndex={-1}>
        <button class="skip" type="button" onClick={() => main.current?.focus()}>
          {t("shell.skipContent")}
        </button>
        <Sidebar status={latest?.status} />
        <Content key={path} status={latest?.path === path ? latest.status : undefined} main={main} />
      </div>
      <DialogHost />
      <Toasts />
    </>
  );
}
