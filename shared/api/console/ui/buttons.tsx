// Buttons that do something once, however they are pressed.

import { useRef, useState } from "preact/hooks";
import { refresh } from "../state/live";
import { type Role, may } from "../state/session";
import { type Outcome, report, reportFailure } from "./toasts";

export type Action = () => Outcome | Promise<Outcome>;

/** Two clicks, or two presses of Enter, within this time are meant as one. */
export const DOUBLE_PRESS_MS = 600;
/** How far a pointer may wander before its press is taken as given up. */
const PRESS_RADIUS = 8;

export interface ButtonProps {
  label: string;
  /** The least role that sees it. */
  needs?: Role;
  class?: string;
  title?: string;
  "aria-label"?: string;
}

/**
 * Runs one action at a time, and is busy until the page shows its result. By the second half of a double press, "Pause"
 * may already have become "Resume", so it stays busy for that long too.
 */
export function useAction() {
  const [isBusy, setBusy] = useState(false);
  const isRunning = useRef(false);
  async function run(action: Action, onError: (error: unknown) => void = reportFailure) {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    const pressEnd = new Promise((resolve) => setTimeout(resolve, DOUBLE_PRESS_MS));
    try {
      report(await action());
    } catch (error) {
      onError(error);
    }
    await refresh();
    void pressEnd.then(() => {
      isRunning.current = false;
      setBusy(false);
    });
  }
  return { busy: { "aria-busy": isBusy || undefined }, run };
}

export function ActionButton({ label, needs = "admin", action, ...attributes }: ButtonProps & { action: Action }) {
  const { busy, run } = useAction();
  return may(needs) ? (
    <button type="button" {...attributes} {...busy} onClick={() => void run(action)}>
      {label}
    </button>
  ) : null;
}

/**
 * A refresh can move a button between its press and its release, or put another under the second click of a double
 * click. And a key that is held down repeats.
 */
export function keepPressesOnTarget() {
  let press: { control: Element; start: PointerEvent } | undefined;
  addEventListener("pointerdown", (start) => {
    const control = start.target instanceof Element && start.target.closest("button, a");
    press = control ? { control, start } : undefined;
    press?.control.setPointerCapture(start.pointerId);
  });
  addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    const hasWandered =
      press && Math.hypot(clientX - press.start.clientX, clientY - press.start.clientY) > PRESS_RADIUS;
    if (hasWandered && press?.control.hasPointerCapture(pointerId)) press.control.releasePointerCapture(pointerId);
  });
  let clicked: Element | null = null;
  const ignoreStraySecondClick = (click: MouseEvent) => {
    const control = click.target instanceof Element ? click.target.closest("button, a") : null;
    if (click.detail > 1 && control && control !== clicked) {
      click.preventDefault();
      click.stopPropagation();
    } else clicked = control;
  };
  addEventListener("click", ignoreStraySecondClick, { capture: true });
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
  });
}
