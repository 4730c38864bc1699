// Keeps what is shown up to date: on a timer, and at once when asked.
//
// On AWS every request is billed, so a page that nobody is using asks less often, and a hidden one not at all.

import { batch, signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Status } from "../api/types";

const BUSY_INTERVAL_MS = 2_000;
const QUIET_INTERVAL_MS = 5_000;
const MINUTE_MS = 60_000;
/** Longest first. */
const UNTOUCHED_INTERVALS = [
  { afterMs: 15 * MINUTE_MS, intervalMs: 5 * MINUTE_MS },
  { afterMs: 2 * MINUTE_MS, intervalMs: 30_000 },
];

/** Reads one thing, and resolves to the step that shows it. A refresh shows all that it has read at once. */
type Reading = () => Promise<() => void>;

const readings = new Set<Reading>();
let latestRefresh = 0;
let timer = 0;
let touchedAt = Date.now();
let isCrawling = false;

/** Why the latest read failed, or nothing if it did not. */
export const readFailure = signal<unknown>(null);
/** How many parts of the page have nothing to show yet. */
export const firstReads = signal(0);
/** The time between refreshes while nobody is using the page. */
export const slowedInterval = signal<number | undefined>(undefined);

/** Refreshes come sooner while work is under way. */
export function noteStatus(status: Status) {
  isCrawling = status.backlog.openRuns > 0 || status.selling.applying;
}

function scheduleRefresh() {
  clearTimeout(timer);
  slowedInterval.value = UNTOUCHED_INTERVALS.find(({ afterMs }) => Date.now() - touchedAt >= afterMs)?.intervalMs;
  const interval = slowedInterval.value ?? (isCrawling ? BUSY_INTERVAL_MS : QUIET_INTERVAL_MS);
  if (readings.size) timer = window.setTimeout(() => void (document.hidden || refresh()), interval);
}

export async function refresh() {
  clearTimeout(timer);
  const id = ++latestRefresh;
  const results = await Promise.allSettled([...readings].map((read) => read()));
  batch(() => {
    for (const result of results) if (result.status === "fulfilled") result.value();
    if (id !== latestRefresh) return;
    readFailure.value = results.find((result) => result.status === "rejected")?.reason;
    scheduleRefresh();
  });
}

/**
 * What `load` gives, read again with every refresh and whenever `key` changes. The earlier value stays until the next
 * has come. One that is costly to read is left alone for `keepMs`.
 */
export function useLive<T>(key: string, load: () => Promise<T>, keepMs = 0): T | undefined {
  const [shown, show] = useState<{ value: T }>();
  const latestLoad = useRef(load);
  latestLoad.current = load;

  useLayoutEffect(() => {
    let [begun, latestShown, keptUntil] = [0, 0, 0];
    const read: Reading = async () => {
      if (Date.now() < keptUntil) return () => {};
      const id = ++begun;
      // A slow answer must not replace a newer one, nor trouble a page that has been left.
      const isWanted = () => readings.has(read) && id > latestShown;
      try {
        const value = await latestLoad.current();
        return () => {
          if (!isWanted()) return;
          [latestShown, keptUntil] = [id, keepMs && Date.now() + keepMs];
          show({ value });
        };
      } catch (error) {
        if (isWanted()) throw error;
        return () => {};
      }
    };
    readings.add(read);
    void read()
      .then(
        (showIt) => showIt(),
        (error: unknown) => (readFailure.value = error),
      )
      .finally(scheduleRefresh);
    return () => void readings.delete(read);
  }, [key, keepMs]);

  const isFirstRead = !shown;
  useLayoutEffect(() => {
    if (!isFirstRead) return;
    firstReads.value++;
    return () => void firstReads.value--;
  }, [isFirstRead]);
  return shown?.value;
}

/** For what does not change while a page is open. */
export const useOnce = <T>(key: string, load: () => Promise<T>) => useLive(key, load, Infinity);

export function followActivity() {
  const noteTouch = () => {
    touchedAt = Date.now();
    if (!slowedInterval.value) return;
    slowedInterval.value = undefined;
    void refresh();
  };
  for (const type of ["pointermove", "pointerdown", "keydown", "wheel"])
    addEventListener(type, noteTouch, { capture: true, passive: true });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    touchedAt = Date.now();
    void refresh();
  });
}
