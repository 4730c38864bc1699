// The admin API's client. Paths are relative, so the console also works behind a path prefix.

/** @import { List } from "../types.js" */
/** @typedef {Record<string, string | number | null | undefined>} Query */

const STORAGE_KEY = "crawler-api-key";
/** Longer than API Gateway's timeout, so only a lost connection reaches it. */
const TIMEOUT_MS = 40_000;
const MAX_ATTEMPTS = 4;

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

export const session = {
  isOpen: () => sessionStorage.getItem(STORAGE_KEY) !== null,
  close: () => sessionStorage.removeItem(STORAGE_KEY),
  /** Stores the key only if the API accepts it. @param {string} key */
  async open(key) {
    // A header cannot carry Hangul, which is what a key becomes when it is typed with the Korean layout on.
    if (/[^ -~]/.test(key)) throw new ApiError(401, "The key is not ASCII.");
    await send("GET", "status", undefined, key);
    sessionStorage.setItem(STORAGE_KEY, key);
  },
};

/**
 * @template T
 * @param {string} method @param {string} path @param {object} [body]
 * @returns {Promise<T>}
 */
async function send(method, path, body, key = sessionStorage.getItem(STORAGE_KEY)) {
  const response = await fetch(`v1/${path}`, {
    method,
    headers: { Authorization: `Bearer ${key}`, ...(body && { "Content-Type": "application/json" }) },
    body: body ? JSON.stringify(body) : null,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new ApiError(0, "The crawler does not answer.");
  });
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  throw new ApiError(response.status, reply?.detail ?? `The answer, HTTP ${response.status}, could not be read.`);
}

/** Leaves out empty values. @param {string} path @param {Query} query */
export function withQuery(path, query) {
  const params = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return params.length ? `${path}?${new URLSearchParams(params)}` : path;
}

/** Builds a path, for the API or for a console route after `#/`. @param {(string | number)[]} segments */
export const path = (...segments) => segments.map(encodeURIComponent).join("/");

/**
 * Retries on HTTP 429, which API Gateway can return while paging through a long list.
 * @template T
 * @param {string} path @param {Query} query
 * @returns {Promise<T>}
 */
export async function get(path, query = {}) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send("GET", withQuery(path, query));
    } catch (error) {
      if (!hasStatus(error, 429) || attempt === MAX_ATTEMPTS) throw error;
      await new Promise((resolve) => setTimeout(resolve, attempt * 500));
    }
  }
}

/** @template T @param {string} path @param {object} body @returns {Promise<T>} */
export const post = (path, body = {}) => send("POST", path, body);

/** @template T @param {string} path @param {object} body @returns {Promise<T>} */
export const change = (path, body) => send("PATCH", path, body);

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
