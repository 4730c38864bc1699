// Short names for the API's schemas, which `npm run types` generates, and the console's own types.

import type { components } from "../generated/openapi.js";

type Schemas = components["schemas"];

/** The OpenAPI document marks nullable response fields as optional, but the server always sends them. */
type DeepRequired<T> = T extends object ? { [K in keyof T]-?: DeepRequired<T[K]> } : T;

/** A schema as it appears in a response. Statuses are plain strings, as in the document. */
type ApiResponse<Name extends keyof Schemas> = DeepRequired<Schemas[Name]>;

export type Agent = ApiResponse<"Agent">;
export type AgentStats = ApiResponse<"AgentStats">;
export type Category = ApiResponse<"Category">;
export type Change = ApiResponse<"Change">;
export type Check = ApiResponse<"Check">;
export type Delivery = ApiResponse<"Delivery">;
export type Destination = ApiResponse<"Destination">;
export type FeedPage = ApiResponse<"FeedPage">;
export type HeldPrice = ApiResponse<"HeldPrice">;
export type HeldRemoval = ApiResponse<"HeldRemoval">;
export type IssuedKey = ApiResponse<"IssuedKey">;
export type Job = ApiResponse<"Job">;
export type Key = ApiResponse<"Key">;
export type Me = ApiResponse<"Identity">;
export type Option = ApiResponse<"ProductOption">;
export type Problem = ApiResponse<"Problem">;
export type Product = ApiResponse<"Product">;
export type Run = ApiResponse<"Run">;
export type SampleOutcome = ApiResponse<"SampleOutcome">;
export type Seller = ApiResponse<"Seller">;
export type Status = ApiResponse<"Status">;
export type StoredEvent = ApiResponse<"StoredEvent">;
export type StoredProduct = ApiResponse<"StoredProduct">;
export type Task = ApiResponse<"Task">;
export type Waiting = ApiResponse<"Waiting">;
export type Weight = ApiResponse<"Weight">;
export type WeightsSet = ApiResponse<"WeightsSet">;

/** The document has one list schema for each item type. They differ only in `items`. */
export type List<T> = Omit<ApiResponse<"List_Seller">, "items"> & { items: T[]; asOf?: string };

export type Child = Node | string | number | null | undefined | false | Child[];
/** One page of a list, with the buttons that turn it. Only a list of holds has an `asOf`; in others it is empty. */
export type Paged<T> = { items: T[]; controls: Child; asOf: string };
export type Role = "read" | "shop" | "admin";
export type Tone = "good" | "warn" | "bad" | "info" | "plain";
/** What to say after an action, if anything. Plain text means that it worked. */
export type Outcome = string | { tone: Tone; text: string } | void;

export interface Route {
  /** The path segment after the section: a seller id, a run id or an item number. */
  id: string;
  query: URLSearchParams;
}

/** Called once per navigation, to set up state. The function it returns is called on every refresh. */
export type Page = (route: Route) => (status: Status) => Promise<Child[]>;
