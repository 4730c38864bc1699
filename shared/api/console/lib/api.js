// The admin API's client. Paths are relative, so the console also works behind a path prefix.

/** @import { List, Me, Role } from "../types.js" */
/** @typedef {Record<string, string | number | null | undefined>} Query */

const STORAGE_KEY = "crawler-api-key";
/** Longer than API Gateway's timeout, so only a lost connection reaches it. */
const TIMEOUT_MS = 40_000;
const MAX_ATTEMPTS = 4;
/** API Gateway's throttle, and Lambda at its concurrency limit. */
const RETRIED_STATUSES = [429, 503];
/** Each may do all that those before it may. */
const ROLES = ["read", "shop", "admin"];

export class ApiError extends Error {
  /** @param {number} status 0 when there was no answer. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @param {number} status */
export const hasStatus = (error, status) => error instanceof ApiError && error.status === status;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {Me | null} */
let me = null;

export const session = {
  isOpen: () => sessionStorage.getItem(STORAGE_KEY) !== null,
  close() {
    sessionStorage.removeItem(STORAGE_KEY);
    me = null;
  },
  /** Stores the key only if the API accepts it. @param {string} key */
  async open(key) {
    // A header cannot carry Hangul, which is what a key becomes when it is typed with the Korean layout on.
    if (/[^ -~]/.test(key)) throw new ApiError(401, "The key is not ASCII.");
    me = (await retrying(() => send("GET", "me", undefined, key))).reply;
    sessionStorage.setItem(STORAGE_KEY, key);
  },
  /** Asks whose key this is, once: a key's role never changes. */
  async identify() {
    if (me) return;
    const key = sessionStorage.getItem(STORAGE_KEY);
    /** @type {Me} */
    const answer = await get("me");
    if (key === sessionStorage.getItem(STORAGE_KEY)) me = answer;
  },
  me: () => me,
  /** Only decides what is shown; the API enforces it. @param {Role} role */
  may: (role) => ROLES.indexOf(me?.role ?? "read") >= ROLES.indexOf(role),
};

/**
 * @param {string} method @param {string} path @param {object} [body]
 * @returns {Promise<{status: number, reply: any}>}
 */
export async function send(method, path, body, key = sessionStorage.getItem(STORAGE_KEY)) {
  const response = await fetch(`v1/${path}`, {
    method,
    headers: { Authorization: `Bearer ${key}`, ...(body && { "Content-Type": "application/json" }) },
    body: body ? JSON.stringify(body) : null,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new ApiError(0, "The crawler does not answer.");
  });
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return { status: response.status, reply };
  const fallback = RETRIED_STATUSES.includes(response.status)
    ? `The crawler is busy (HTTP ${response.status}). Try again in a moment.`
    : `The answer, HTTP ${response.status}, could not be read.`;
  throw new ApiError(response.status, reply?.detail ?? fallback);
}

/** Only for reads, since a refused command may have had an effect. @template T @param {() => Promise<T>} read */
async function retrying(read) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await read();
    } catch (error) {
      if (!RETRIED_STATUSES.some((status) => hasStatus(error, status)) || attempt === MAX_ATTEMPTS) throw error;
      // At random, so that requests which were refused together do not return together.
      await new Promise((resolve) => setTimeout(resolve, attempt * (300 + Math.random() * 400)));
    }
  }
}

/** Leaves out empty values. @param {string} path @param {Query} query */
export function withQuery(path, query) {
  const params = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return params.length ? `${path}?${new URLSearchParams(params)}` : path;
}

/** Builds a path, for the API or for a console route after `#/`. @param {(string | number)[]} segments */
export const path = (...segments) => segments.map(encodeURIComponent).join("/");

/** @template T @param {string} path @param {Query} query @returns {Promise<T>} */
export const get = async (path, query = {}) => (await retrying(() => send("GET", withQuery(path, query)))).reply;

/** @template T @param {string} path @param {object} body @returns {Promise<T>} */
export const post = async (path, body = {}) => (await send("POST", path, body)).reply;

/** @template T @param {string} path @param {object} body @returns {Promise<T>} */
export const put = async (path, body) => (await send("PUT", path, body)).reply;

/** @template T @param {string} path @param {object} body @returns {Promise<T>} */
export const change = async (path, body) => (await send("PATCH", path, body)).reply;

/** @param {string} path */
export const remove = (path) => send("DELETE", path);

/**
 * Yields each page of a list. A page may be short or empty; only a null cursor marks the end.
 * @template T
 * @param {string} path @param {Query} query
 * @returns {AsyncGenerator<List<T>>}
 */
export async function* pages(path, query) {
  let { cursor } = query;
  do {
    /** @type {List<T>} */
    const page = await get(path, { ...query, cursor });
    yield page;
    cursor = page.nextCursor;
  } while (cursor);
}

/** For short lists. @template T @param {string} path @returns {Promise<T[]>} */
export async function getAll(path) {
  const items = [];
  for await (const page of pages(path, { limit: 200 })) items.push(...page.items);
  return items;
}
