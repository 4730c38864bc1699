// The words for the API's codes. The API may add codes, and one that is not known here is shown as it is.

import type { Withheld } from "../api/types";
import { t } from "./language";

export const nameIn = (names: Record<string, string>, code: string) => names[code] ?? code;

export const STATUS_NAMES = {
  ACTIVE: t("names.active"),
  INACTIVE: t("names.inactive"),
  STARTED: t("names.started"),
  IN_PROGRESS: t("names.inProgress"),
  PUBLISHED: t("names.queued"),
  RETRY: t("names.triedAgain"),
  COMPLETED: t("names.completed"),
  FAILED: t("common.failed"),
  WAITING: t("common.waiting"),
  SENDING: t("common.sending"),
  SUSPENDED: t("names.suspended"),
  BLOCKED: t("names.blocked"),
  HELD: t("names.held"),
  PAID: t("common.paid"),
  PURCHASED: t("common.purchased"),
  EXPIRED: t("names.lapsed"),
  CANCELLED: t("names.cancelled"),
};

export const RUN_KINDS = {
  FULL: t("names.full"),
  SWEEP: t("names.sweep"),
  LISTING: t("common.listing"),
  REFRESH: t("common.refresh"),
};

export const MODES = { full: t("names.full"), adaptive: t("names.adaptive") };

export const LISTINGS = { minishop: t("names.miniShop"), search: t("common.search") };

export const ROLES = { read: t("names.read"), shop: t("names.shop"), admin: t("names.admin") };

export const SHIPPING_TYPES = { DOMESTIC: t("names.domestic"), OVERSEAS: t("names.overseas") };

export const WHY_UNLISTED = {
  missing: t("names.sellerListingLacks"),
  gone: t("names.pageOnMarketplace"),
  priceHeld: t("names.priceRoseSteeply"),
};

export const WHY_WITHHELD: Record<Withheld, string> = {
  removed: t("common.removed"),
  unlisted: t("common.unlisted"),
  sellerInactive: t("names.sellerInactive"),
  hidden: t("names.hidden"),
  excluded: t("names.excluded"),
  noMargin: t("names.noMarginRule"),
  belowCost: t("names.belowCost"),
  soldOut: t("common.soldOut"),
};

/** A product's fields, under their names in an event's `changes`. */
export const FIELD_NAMES = {
  name: t("names.name"),
  brand: t("common.brand"),
  brandCode: t("names.brandCode"),
  brandNameKr: t("names.koreanBrandName"),
  sellerId: t("common.seller"),
  url: t("common.address"),
  price: t("common.price"),
  sellingPrice: t("names.sellingPrice"),
  originalPrice: t("names.listPrice"),
  discountRate: t("names.discount"),
  soldOut: t("common.soldOut"),
  listed: t("names.listed"),
  unlistedReason: t("names.whyUnlisted"),
  totalStock: t("names.totalStock"),
  categories: t("names.categories"),
  categoryKey: t("names.categoryKey"),
  catalogId: t("names.catalogueId"),
  images: t("names.images"),
  description: t("names.description"),
  origin: t("names.origin"),
  condition: t("names.condition"),
  "shipping.type": t("names.shipping"),
  "shipping.fee": t("names.shippingFee"),
  "shipping.feeType": t("names.shippingFeeType"),
  "shipping.customsDuty": t("names.customsDuty"),
  "shipping.deliveryText": t("names.deliveryTime"),
  options: t("names.option"),
  "options.color": t("common.colour"),
  "options.size": t("common.size"),
  "options.sizeGuide": t("names.sizeGuide"),
  "options.stock": t("common.stock"),
  offer: t("common.offer"),
  "offer.name": t("common.shopName"),
  "offer.cost": t("common.cost"),
  "offer.price": t("common.shopPrice"),
  "offer.profit": t("common.profit"),
  "offer.totalStock": t("common.shopStock"),
  "offer.options.stock": t("common.shopStock"),
  "offer.withheld": t("common.withheld"),
};
