// Reading a form, and complaints about it in its own words.

import type { TargetedEvent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "../api/client";
import { complaintAbout, explain, ruleText } from "../language/refusals";
import { useAction } from "./buttons";
import { type Outcome, reportFailure } from "./toasts";

export type Values = Record<string, string | undefined>;
export type Submit = (values: Values, data: FormData) => Outcome | Promise<Outcome>;

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** A fault that the console finds itself. Its message follows the field's label. */
export class FieldError extends Error {
  constructor(
    readonly field: string,
    rule: string,
  ) {
    super(rule);
  }
}

export const numberOrNothing = (text: string | undefined) => (text ? Number(text) : undefined);

export function valuesOf(form: HTMLFormElement): Values {
  return Object.fromEntries(
    [...new FormData(form)].map(([name, value]) => [name, typeof value === "string" ? value.trim() : value.name]),
  );
}

const controlsOf = (form: HTMLFormElement) => [
  ...form.querySelectorAll<Control>(":is(input, select, textarea):enabled"),
];

/** Marks the field, puts the focus there and returns the complaint. */
function blame(control: Control, rule: string) {
  control.setAttribute("aria-invalid", "true");
  control.closest("details")?.setAttribute("open", "");
  control.focus();
  return complaintAbout(control.labels?.[0]?.textContent ?? control.name, rule);
}

/** What is wrong with the first bad field, if there is one. */
export function findFault(form: HTMLFormElement) {
  const controls = controlsOf(form);
  for (const control of controls) control.removeAttribute("aria-invalid");
  const bad = controls.find((control) => !control.validity.valid);
  return bad ? blame(bad, bad.dataset.rule ?? ruleText({ kind: "required" })) : "";
}

/** A field's name is its path in the request, or the last part of that. A path may go on into the field's list. */
function controlFor(form: HTMLFormElement, path: string) {
  const fits = ({ name }: Control) =>
    path.endsWith(`.${name}`) || `${path}[`.startsWith(`${name}[`) || name.startsWith(`${path}.`);
  return controlsOf(form).find(fits);
}

function explainInForm(form: HTMLFormElement, error: unknown) {
  if (error instanceof FieldError) {
    const control = controlFor(form, error.field);
    return control ? blame(control, error.message) : error.message;
  }
  const invalid = error instanceof ApiError && error.details?.reason === "invalid" ? error.details : undefined;
  const control = invalid && controlFor(form, invalid.field);
  if (!invalid || !control) return explain(error);
  return blame(control, (invalid.rule.kind === "format" && control.dataset.rule) || ruleText(invalid.rule));
}

/** The form stays as it was typed until `submit` succeeds, and then `onDone` follows the refresh. */
export function useForm(submit: Submit, onDone?: () => void) {
  const [complaint, complain] = useState("");
  const { busy, run } = useAction();

  async function send(form: HTMLFormElement) {
    let hasSucceeded = false;
    const action = async () => {
      const outcome = await submit(valuesOf(form), new FormData(form));
      hasSucceeded = true;
      return outcome;
    };
    await run(action, (error) => (form.isConnected ? complain(explainInForm(form, error)) : reportFailure(error)));
    if (hasSucceeded) onDone?.();
  }

  function onSubmit(event: TargetedEvent<HTMLFormElement>) {
    event.preventDefault();
    const fault = findFault(event.currentTarget);
    complain(fault);
    if (!fault) void send(event.currentTarget);
  }
  return { form: { noValidate: true, onSubmit }, busy, complaint };
}

/** It is in the page even while empty, so that a screen reader announces its text when it comes. */
export function Complaint({ text }: { text: string }) {
  const line = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    if (text) line.current?.scrollIntoView({ block: "nearest" });
  }, [text]);
  return (
    <p class="form-error" role="alert" ref={line}>
      {text || null}
    </p>
  );
}
