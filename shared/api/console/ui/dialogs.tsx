// Dialogs: forms, things to read, and secrets that are shown once.
//
// A dialog keeps the content that it was opened with, so what the user confirms is what they were shown.

import { signal } from "@preact/signals";
import { type VNode, Fragment } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../language/language";
import { may } from "../state/session";
import { type ButtonProps, DOUBLE_PRESS_MS } from "./buttons";
import { type Submit, Complaint, useForm } from "./forms";
import type { WithChildren } from "./layout";

interface OpenDialog {
  id: number;
  content: VNode;
  /** It has taken another's place, perhaps between the two halves of a double press. */
  isFollowUp: boolean;
}

const current = signal<OpenDialog | null>(null);
let opened = 0;

export function openDialog(content: VNode) {
  current.value = { id: ++opened, content, isFollowUp: current.value !== null };
}

export function closeDialog() {
  current.value = null;
}

export function DialogHost() {
  return current.value && <Fragment key={current.value.id}>{current.value.content}</Fragment>;
}

/** `close` never closes a dialog that has taken this one's place. */
function useDialog() {
  const [own] = useState(current.peek());
  const [isNew, setNew] = useState(own?.isFollowUp);
  useLayoutEffect(() => void setTimeout(() => setNew(false), DOUBLE_PRESS_MS), []);
  const close = () => {
    if (current.peek() === own) closeDialog();
  };
  const guard = isNew ? { "aria-busy": true, onClick: (event: Event) => event.preventDefault() } : {};
  return { close, guard };
}

function Modal({
  title,
  isWide,
  onClose,
  children,
}: { title: string; isWide?: boolean; onClose: () => void } & WithChildren) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    // Closing it, unlike removing it, gives the focus back to its opener.
    return () => shown?.close();
  }, []);
  return (
    <dialog ref={dialog} class={isWide ? "wide" : undefined} aria-label={title} onClose={onClose}>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends WithChildren {
  title: string;
  submitLabel: string;
  /** It may open another dialog, if there is another question to answer. */
  onSubmit: Submit;
  isDestructive?: boolean;
  /** Why the question is asked again. */
  reason?: string;
}

export function FormDialog({ title, submitLabel, onSubmit, isDestructive, reason = "", children }: FormDialogProps) {
  const { close, guard } = useDialog();
  const { form, busy, complaint } = useForm(onSubmit, close);
  return (
    <Modal title={title} onClose={close}>
      <form {...form}>
        <h2>{title}</h2>
        {children}
        <Complaint text={complaint || reason} />
        <div class="actions">
          {/* Enter in a dialog that has just opened must not destroy anything. */}
          <button type="button" autofocus={isDestructive} onClick={close} {...guard}>
            {t("dialogs.goBack")}
          </button>
          <button class={isDestructive ? "destructive" : "primary"} {...busy} {...guard}>
            {submitLabel}
          </button>
        </div>
      </form>
    </Modal>
  );
}

export function MessageDialog({ title, isWide, children }: { title: string; isWide?: boolean } & WithChildren) {
  const { close, guard } = useDialog();
  return (
    <Modal title={title} isWide={isWide} onClose={close}>
      <div>
        <h2>{title}</h2>
        {children}
        <div class="actions">
          <button type="button" onClick={close} {...guard}>
            {t("dialogs.close")}
          </button>
        </div>
      </div>
    </Modal>
  );
}

/** It is no form, so Enter in its field does not close it. */
export function CopyDialog({ title, label, value, advice }: Record<"title" | "label" | "value" | "advice", string>) {
  const [id, input] = [useId(), useRef<HTMLInputElement>(null)];
  const [result, setResult] = useState("");
  async function copy() {
    try {
      await navigator.clipboard.writeText(value);
      setResult(t("dialogs.copied"));
    } catch {
      // Browsers give no clipboard to a page that came over plain HTTP.
      input.current?.focus();
      setResult(t("dialogs.selectedCopyWith"));
    }
  }
  return (
    <MessageDialog title={title}>
      <p>{advice}</p>
      <div class="field-row">
        <div class="field">
          <label for={id}>{label}</label>
          <input id={id} ref={input} class="code" readOnly value={value} onFocus={() => input.current?.select()} />
        </div>
        <button type="button" onClick={() => void copy()}>
          {t("dialogs.copy")}
        </button>
      </div>
      <p class="hint" aria-live="polite">
        {result}
      </p>
    </MessageDialog>
  );
}

/** Its child is the dialog that it opens. */
export function DialogButton({ label, needs = "admin", children, ...attributes }: ButtonProps & { children: VNode }) {
  return may(needs) ? (
    <button type="button" aria-haspopup="dialog" {...attributes} onClick={() => openDialog(children)}>
      {label}
    </button>
  ) : null;
}
