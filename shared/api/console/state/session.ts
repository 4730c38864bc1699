// Whose key the console uses, and what it may do.

import { batch, signal } from "@preact/signals";
import { api, ApiError, reply, storedKey } from "../api/client";
import type { Schemas } from "../api/types";

export type Role = "read" | "shop" | "admin";

/** Each may do all that those before it may. */
const RANKS: string[] = ["read", "shop", "admin"] satisfies Role[];

export const isSignedIn = signal(storedKey.get() !== null);
export const identity = signal<Schemas["Identity"] | null>(null);
/** Why the user was signed out, unless they asked for it. */
export const signOutReason = signal("");

/** It decides only what is shown. The API enforces it. */
export const may = (role: Role) => RANKS.indexOf(identity.value?.role ?? "read") >= RANKS.indexOf(role);

/** Keeps the key only if the API accepts it. */
export async function signIn(key: string) {
  // A header cannot carry Hangul, which is what a key becomes when it is typed with the Korean layout on.
  if (/[^ -~]/.test(key)) throw new ApiError(401, { reason: "badKey" });
  identity.value = await reply(api.GET("/v1/me", { headers: { Authorization: `Bearer ${key}` } }));
  storedKey.set(key);
  isSignedIn.value = true;
}

/** Asks once after a reload: a key's role never changes. */
export async function identify() {
  if (identity.value) return;
  const key = storedKey.get();
  const answer = await reply(api.GET("/v1/me"));
  if (key === storedKey.get()) identity.value = answer;
}

export function signOut(reason = "") {
  storedKey.forget();
  batch(() => {
    isSignedIn.value = false;
    identity.value = null;
    signOutReason.value = reason;
  });
}
