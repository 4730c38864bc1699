// The API's types, from its OpenAPI document.
import type { components } from "../../generated/openapi";

export type Schemas = components["schemas"];

export type Agent = Schemas["Agent"];
export type Category = Schemas["Category"];
export type Change = Schemas["Change"];
export type Check = Schemas["Check"];
export type Condition = Schemas["Condition"];
export type Delivery = Schemas["Delivery"];
export type Destination = Schemas["Destination"];
export type DestinationFilter = Schemas["DestinationFilter"];
export type ErrorDetails = Schemas["ErrorDetails"];
export type ImportedSeller = Schemas["ImportedSeller"];
export type Job = Schemas["Job"];
export type Key = Schemas["Key"];
export type Margin = Schemas["Margin"];
export type Offer = Schemas["Offer"];
export type OfferPreview = Schemas["OfferPreview"];
export type OfferRules = Schemas["OfferRules"];
export type Problem = Schemas["Problem"];
export type Product = Schemas["Product"];
export type ProductOption = Schemas["ProductOption"];
export type Purchase = Schemas["Purchase"];
export type Reservation = Schemas["Reservation"];
export type Run = Schemas["Run"];
export type Seller = Schemas["Seller"];
export type Status = Schemas["Status"];
export type StoredEvent = Schemas["StoredEvent"];
export type StoredProduct = Schemas["StoredProduct"];
export type Task = Schemas["Task"];
export type Waiting = Schemas["Waiting"];
export type Weight = Schemas["Weight"];
export type Withheld = Schemas["Withheld"];
