// Problems and their advice, worded from their details.

import type { Problem } from "../api/types";
import { disarmed } from "../text/marks";
import { dateTime } from "./format";
import { t } from "./language";

export const PROBLEM_WORDS: Record<Problem["kind"], { title: string; advice: string }> = {
  ORDER_AT_RISK: { title: t("problems.orderAtRisk"), advice: t("problems.customerHasPaid") },
  SILENT_READER: { title: t("problems.silentReader"), advice: t("problems.shopMissingChanges") },
  LONG_PAUSE: { title: t("problems.longPause"), advice: t("problems.nothingReadMeanwhile") },
  MARKETPLACE_DOWN: { title: t("problems.marketplaceDown"), advice: t("problems.nothingReadMeanwhile") },
  FAILED_RUN: { title: t("problems.failedRun"), advice: t("problems.nothingWasRemoved") },
  STALE_SELLER: { title: t("problems.staleSeller"), advice: t("problems.pricesMayOld") },
  HELD_REMOVALS: { title: t("problems.heldRemovals"), advice: t("problems.eachStaysOn") },
  HELD_PRICES: { title: t("problems.heldPrices"), advice: t("problems.yourShopHas") },
  UNWATCHED_PRODUCTS: { title: t("problems.unwatchedProducts"), advice: t("problems.yourShopGoes") },
  SELLER_AWAY: { title: t("problems.sellerAway"), advice: t("problems.productsStillOn") },
  FAILING_DELIVERIES: { title: t("problems.failingDeliveries"), advice: t("problems.yourShopMissing") },
  UNREADABLE_DATA: { title: t("problems.unreadableData"), advice: t("problems.yourShopMay") },
  FAILING_PRODUCTS: { title: t("problems.failingProducts"), advice: t("problems.theirStockUnknown") },
  EMPTY_SELLER: { title: t("problems.emptySeller"), advice: t("problems.idMayMistyped") },
  FAILED_SCHEDULE: { title: t("problems.failedSchedule"), advice: t("problems.sellerNotCrawled") },
  ALLOWANCE_TOO_SMALL: { title: t("problems.allowanceTooSmall"), advice: t("problems.someStockRead") },
  OVERCOMMITTED: { title: t("problems.overcommitted"), advice: t("problems.sellersReadLess") },
  NO_AGENTS: { title: t("problems.noAgents"), advice: t("problems.nothingReadMeanwhileSuspension") },
  LIMITER_UNREACHABLE: { title: t("problems.limiterUnreachable"), advice: t("problems.nothingReadMeanwhileHave") },
  SILENT_RELAY: { title: t("problems.silentRelay"), advice: t("problems.nothingReadDelivered") },
  STORAGE_TROUBLE: { title: t("problems.storageTrouble"), advice: t("problems.changesMayGo") },
  RESTORED: { title: t("problems.restored"), advice: t("problems.yourShopMayHold") },
};

const examples = ({ count, itemNos }: { count: number; itemNos: number[] }) =>
  itemNos.join(", ") + (count > itemNos.length ? ", …" : "");

/** A `cause` is the text of an error, and stays as the server wrote it. */
export function problemMessage({ details, message, sellerId, destination }: Problem): string {
  if (!details) return message;
  const [seller, name] = [sellerId ?? "", destination ?? ""];
  const cause = "cause" in details ? disarmed(details.cause) : "";
  const since = "since" in details ? dateTime(details.since) : "";
  const count = "count" in details ? details.count : 0;
  switch (details.reason) {
    case "orderAtRisk":
      return t("problems.paidOrderLine", { count, items: details.itemNos.join(", ") });
    case "silentReader":
      return t("problems.feedReaderName", { name: details.reader, since });
    case "storageFailing":
      return t("problems.crawlerOwnStorage", { cause });
    case "damagedEvent":
      return t("problems.eventCouldNot", { cause });
    case "overcommitted":
      return t("problems.sellersSchedulesNeed", { planned: details.planned, capacity: details.capacity });
    case "limiterUnreachable":
      return t("problems.noRequestCan", { cause });
    case "silentRelay":
      return t("problems.relayHasNot", { since });
    case "marketplaceDown":
      return t("problems.marketplaceHasNot", { since, cause });
    case "longRefusal":
    case "longOutage":
      return t("problems.requestsPausedFrom", { since, until: dateTime(details.until), cause });
    case "noAgents":
      return t("problems.noAgentIn", { suspended: details.suspended, blocked: details.blocked });
    case "destinationGone":
      return t("problems.deliveryNamePaused", { name });
    case "destinationPaused":
    case "deliveriesPaused":
      return t("problems.deliveryNamePausedEvents", { name, since });
    case "destinationDown":
      return t("problems.noEventHas", { name, since, cause });
    case "failedEvents":
      return t("problems.eventNameFailed", { count, name });
    case "lastDeliveryFailed":
      return t("problems.lastDeliveryName", { name, cause });
    case "restored":
      return t("problems.dataWasRestored", { at: dateTime(details.at), seller });
    case "failedRun":
      return t("problems.lastRunSeller", { seller, cause });
    case "staleValues":
      return t("problems.storedValuesWere", { count, seller, items: examples(details) });
    case "unreadableRun":
      return t("problems.muchLastRun", { seller });
    case "failingProducts":
      return t("problems.readsKeepFailing", { count, seller, items: examples(details) });
    case "sellerAway":
      return t("problems.marketplaceDoesNot", { seller });
    case "emptySeller":
      return t("problems.sellerHasNever", { seller });
    case "heldRemovals":
      return t("problems.productSellerWent", { count, seller });
    case "heldPrices":
      return t("problems.priceSellerMoved", { count, seller });
    case "unwatchedProducts":
      return details.why === "sellerInactive"
        ? t("problems.sellerInactiveNothing", { seller, count })
        : t("problems.sellerHasNo", { seller, count });
    case "failedSchedule":
      return t("problems.scheduleSellerFailed", { seller, cause });
    case "listingOverdue":
      return t("problems.listingSellerHas", { seller });
    case "listingsIncomplete":
      return t("problems.lastCountListings", { count, seller });
    case "allowanceTooSmall":
      return t("problems.sellerHasOutgrown", { seller, smallest: details.smallest });
  }
}
