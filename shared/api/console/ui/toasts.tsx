// The line that says how an action went.

import { signal } from "@preact/signals";
import { t } from "../language/language";
import { explain } from "../language/refusals";
import type { Tone } from "./layout";

interface Message {
  tone: Tone;
  text: string;
}

/** Plain text is good news. */
export type Outcome = string | Message | void;

const GOOD_NEWS_MS = 6_000;

const toast = signal<Message | null>(null);

/** For an action that was done, but will not have the effect that was hoped for. */
export const warning = (text: string): Outcome => ({ tone: "warn", text });

/** Bad news stays until it is dismissed or the next action ends. */
export function report(outcome: Outcome) {
  const message: Message | null = typeof outcome === "string" ? { tone: "good", text: outcome } : (outcome ?? null);
  toast.value = message;
  if (message?.tone === "good" || message?.tone === "info")
    setTimeout(() => toast.value === message && report(), GOOD_NEWS_MS);
}

export const reportFailure = (error: unknown) => report({ tone: "bad", text: explain(error) });

export function Toasts() {
  return (
    <div id="toasts" class="toasts" aria-live="polite">
      {toast.value && (
        <div class={`toast ${toast.value.tone}`}>
          <p>{toast.value.text}</p>
          <button type="button" class="quiet" onClick={() => report()}>
            {t("toasts.dismiss")}
          </button>
        </div>
      )}
    </div>
  );
}
