// The admin API's client. Its address is relative, so the console also works behind a path prefix.
import createClient from "openapi-fetch";
import type { paths } from "../../generated/openapi";
import type { ErrorDetails, Schemas } from "./types";

const STORAGE_KEY = "crawler-api-key";
/** Longer than API Gateway's timeout, so only a lost connection reaches it. */
const TIMEOUT_MS = 40_000;
const MAX_ATTEMPTS = 4;

export class ApiError extends Error {
  /** The status is 0 when there was no answer. An error of a gateway has no details. */
  constructor(
    readonly status: number,
    readonly details?: ErrorDetails,
  ) {
    super(`HTTP ${status}`);
  }

  /** API Gateway's throttle, or Lambda at its concurrency limit. */
  get isBusy() {
    return this.status === 429 || this.status === 503;
  }
}

export const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status;

export function obstacleOf(error: unknown) {
  return error instanceof ApiError && error.details?.reason === "illegal" ? error.details.obstacle : undefined;
}

/** It is kept for this tab alone. */
export const storedKey = {
  get: () => sessionStorage.getItem(STORAGE_KEY),
  set: (key: string) => sessionStorage.setItem(STORAGE_KEY, key),
  forget: () => sessionStorage.removeItem(STORAGE_KEY),
};

async function send(request: Request): Promise<Response> {
  if (!request.headers.has("Authorization")) request.headers.set("Authorization", `Bearer ${storedKey.get()}`);
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(request.clone(), { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => {
      throw new ApiError(0);
    });
    if (response.ok) return response;
    const body = (await response.json().catch(() => null)) as Partial<Schemas["ApiError"]> | null;
    const error = new ApiError(response.status, body?.details);
    // Only a read is repeated, since a refused command may have had an effect.
    if (request.method !== "GET" || !error.isBusy || attempt === MAX_ATTEMPTS) throw error;
    // At random, so that requests which were refused together do not return together.
    await new Promise((resolve) => setTimeout(resolve, attempt * (300 + Math.random() * 400)));
  }
}

/** A call that is refused throws an `ApiError`. */
export const api = createClient<paths>({ baseUrl: new URL(".", location.href).href, fetch: send });

/** The body of a call's answer. */
export const reply = async <T>(call: Promise<{ data?: T }>) => (await call).data as T;

/** The options that send a file as it is. */
export const asUpload = (file: File) => ({
  body: "",
  bodySerializer: () => file,
  headers: { "Content-Type": "application/octet-stream" },
});
