// Why something was refused, worded from the error's data.

import { ApiError } from "../api/client";
import type { ErrorDetails, Schemas } from "../api/types";
import { disarmed } from "../text/marks";
import { decimal } from "./format";
import { t } from "./language";
import { ROLES, STATUS_NAMES, nameIn } from "./names";

/** The columns of a spreadsheet and the fields of a form, where a refusal names one. */
const FIELDS = {
  sellerId: t("refusals.sellerId"),
  name: t("refusals.name"),
  intervalDays: t("refusals.intervalDays"),
  listing: t("refusals.listing"),
  mode: t("refusals.mode"),
  dailyRequests: t("refusals.dailyRequests"),
  sweepMinutes: t("refusals.sweepMinutes"),
  schedule: t("refusals.schedule"),
  itemNo: t("refusals.itemNo"),
  weight: t("refusals.weight"),
  demand: t("refusals.demand"),
  views: t("refusals.views"),
  orders: t("refusals.orders"),
  roundTo: t("refusals.roundingUnit"),
  maxCost: t("refusals.highestCost"),
  maxPrice: t("refusals.highestPrice"),
  to: t("refusals.end"),
};

const SUBJECTS: Record<Schemas["Subject"], string> = {
  seller: t("refusals.seller"),
  schedule: t("refusals.scheduleForSeller"),
  run: t("refusals.run"),
  task: t("refusals.task"),
  product: t("refusals.product"),
  fullyReadProduct: t("refusals.fullyReadProduct"),
  event: t("refusals.event"),
  destination: t("refusals.destination"),
  key: t("refusals.key"),
  offerRules: t("refusals.setOfferRules"),
  reservation: t("refusals.reservation"),
  reader: t("refusals.reader"),
};

const fieldName = (field: string) => nameIn(FIELDS, field);
const megabytes = (bytes: number) => bytes / 2 ** 20;

/** A field's label and what it must be, as a sentence. */
export const complaintAbout = (label: string, rule: string) => t("refusals.labelRule", { label, rule });

/** What follows a field's label. */
export function ruleText(rule: Schemas["Rule"]): string {
  switch (rule.kind) {
    case "required":
      return t("refusals.mustGiven");
    case "wholeNumber":
      return t("refusals.mustWholeNumber", { min: rule.min, max: rule.max });
    case "number":
      return t("refusals.mustNumberFrom", { min: rule.min, max: rule.max });
    case "decimals":
      return t("refusals.mustHaveAt", { max: rule.max });
    case "atMost":
      return t("refusals.mustAtMost", { max: rule.max });
    case "atMostItems":
      return t("refusals.mustHoldAt", { max: rule.max });
    case "notEmpty":
      return t("refusals.mustNotEmpty");
    case "atMostCharacters":
      return t("refusals.mustAtMostMax", { max: rule.max });
    case "oneLine":
      return t("refusals.must1Max", { max: rule.max });
    case "name":
      return t("refusals.must1MaxLatin", { max: rule.max });
    case "startsPlainly":
      return t("refusals.mustStartWith");
    case "oneOf":
      return t("refusals.mustOneChoices", { choices: rule.choices.join(", ") });
    case "unique":
      return t("refusals.hasValueTwice", { value: rule.value });
    case "notAbove":
      return t("refusals.mustNotAbove", { other: fieldName(rule.other) });
    case "notLater":
      return t("refusals.mustNotLater", { other: fieldName(rule.other) });
    case "below":
      return t("refusals.mustBelowOther", { other: fieldName(rule.other) });
    case "notWith":
      return t("refusals.mustNotGiven", { other: fieldName(rule.other) });
    case "notForKind":
      return t("refusals.notForType");
    case "webUrl":
      return t("refusals.mustWebAddress");
    case "notLinkLocal":
      return t("refusals.mustNotName");
    case "busOnlyOnAws":
      return t("refusals.canBusOnly");
    case "needsPriceDrop":
      return t("refusals.hasNoEffect");
    case "narrowsReplay":
      return t("refusals.sellerTimeMust");
    case "noMoreSecrets":
      return t("refusals.must0While", { count: rule.count });
    case "enoughRequests":
      return t("refusals.tooSmallKeep", { products: rule.products, smallest: rule.smallest });
    case "notRounded":
      return t("refusals.valueHasBeen", { value: rule.value });
    case "unambiguous":
      return t("refusals.valueCouldOne", { value: rule.value, one: decimal(rule.one), other: decimal(rule.other) });
    case "format":
      return t("refusals.notValid");
  }
}

function obstacleText(obstacle: Schemas["Obstacle"]): string {
  switch (obstacle.kind) {
    case "status":
      return t("refusals.cannotDoneWhile", { status: nameIn(STATUS_NAMES, obstacle.status) });
    case "nameTaken":
      return t("refusals.nameNameTaken", { name: obstacle.name });
    case "limitReached":
      return t("refusals.thereMaxAlready", { max: obstacle.max });
    case "sellerRegistered":
      return t("refusals.sellerIdId", { id: obstacle.id });
    case "sellerInactive":
      return t("refusals.sellerInactiveActivate");
    case "scheduleNotInactive":
      return t("refusals.scheduleNotOff");
    case "hasSchedule":
      return t("refusals.sellerHasSchedule");
    case "productsOnSale":
      return t("common.yourShopStill", { count: obstacle.count });
    case "productCountChanged":
      return t("refusals.nothingWasDone", { now: obstacle.now, expected: obstacle.expected });
    case "runIsOpen":
      return t("refusals.runStillOpen");
    case "runHasEnded":
      return t("refusals.runHasEnded");
    case "tasksUnfinished":
      return t("refusals.waitingForTask", { count: obstacle.count });
    case "productRemoved":
      return t("refusals.hasBeenRemoved");
    case "notHeld":
      return t("refusals.wasNotHeld");
    case "holdsChanged":
      return t("refusals.nothingWasConfirmed", { now: obstacle.now, expected: obstacle.expected });
    case "seenInFuture":
      return t("refusals.crawlerClockHas");
    case "defaultDestination":
      return t("refusals.defaultDestinationChanged");
    case "noDestination":
      return t("refusals.crawlerSettingsName");
    case "notAWebhook":
      return t("refusals.onlyWebhookHas");
    case "noEncryptionKey":
      return t("refusals.crawlerHasNo");
  }
}

function faultText(fault: Schemas["FileFault"]): string {
  switch (fault.kind) {
    case "tooLarge":
      return t("refusals.fileMustAt", { size: megabytes(fault.maxBytes) });
    case "tooLargeUnpacked":
      return t("refusals.workbookUnpacksMore", { size: megabytes(fault.maxBytes) });
    case "damagedWorkbook":
      return t("refusals.workbookDamagedHas");
    case "unknownEncoding":
      return t("refusals.textCannotRead");
    case "severalSheets":
      return t("refusals.sheetsNamesEach", { names: fault.names.join(", ") });
    case "noHeader":
      return t("refusals.noRowNames", { column: fieldName(fault.column) });
    case "missingColumn":
      return t("refusals.oneTheseColumns", { names: fault.anyOf.map(fieldName).join(", ") });
    case "columnTwice":
      return t("refusals.columnColumnAppears", { column: fieldName(fault.column) });
    case "severalWeights":
      return t("refusals.hasColumnsNames", { names: fault.columns.map(fieldName).join(", ") });
    case "noRecords":
      return t("refusals.noRecordFollows");
    case "openQuote":
      return t("refusals.quotationMarkOpened");
    case "tooManyCells":
      return t("refusals.hasMoreCells");
    case "repeated":
      return t("refusals.valueInRow", { value: fault.value, row: fault.firstRow });
    case "invalid":
      return complaintAbout(fieldName(fault.field), ruleText(fault.rule));
  }
}

function detailsText(details: ErrorDetails): string {
  switch (details.reason) {
    case "invalid":
      return complaintAbout(fieldName(details.field), ruleText(details.rule));
    case "illegal":
      return obstacleText(details.obstacle);
    case "notFound":
      return t("refusals.thereNoSubject", { subject: SUBJECTS[details.subject], id: details.id });
    case "badFile": {
      const lines = details.faults.map(({ row, fault }) =>
        row == null ? faultText(fault) : t("refusals.rowRowFault", { row, fault: faultText(fault) }),
      );
      return [...lines, ...(details.more ? [t("common.moreRow", { count: details.more })] : [])].join("\n");
    }
    case "tooLarge":
      return t("refusals.tooMuchSend", { size: details.maxBytes / 1_024 });
    case "badRequest":
      return t("refusals.crawlerDidNot");
    case "badKey":
      return t("refusals.keyWasNot");
    case "forbidden":
      return t("refusals.needsKeyWith", { role: nameIn(ROLES, details.needed) });
    case "cursorGone":
      return t("refusals.listHasMoved");
    case "busy":
      return t("refusals.crawlerBusyTry");
    case "failed":
      return t("common.crawlerRanInto");
  }
}

/** An error that the console raises itself has its words already. */
export function explain(error: unknown): string {
  if (!(error instanceof ApiError)) return error instanceof Error ? error.message : String(error);
  if (error.details) return disarmed(detailsText(error.details));
  if (error.status === 0) return t("refusals.crawlerDoesNot");
  if (error.isBusy) return detailsText({ reason: "busy" });
  return t("refusals.answerHttpStatus", { status: error.status });
}
