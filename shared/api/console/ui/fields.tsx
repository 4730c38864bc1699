// Form fields. They keep their own values, so a refresh never touches what is half typed.

import type { VNode } from "preact";
import { useId } from "preact/hooks";
import { t } from "../language/language";
import { ruleText } from "../language/refusals";
import { disarmed } from "../text/marks";
import type { WithChildren } from "./layout";

interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  required?: boolean;
  placeholder?: string;
}

interface ControlProps {
  id: string;
  "aria-describedby": string | undefined;
}

function Field({
  label,
  hint,
  kind = "field",
  control,
}: {
  label: string;
  hint?: string;
  kind?: string;
  control: (props: ControlProps) => VNode;
}) {
  const id = useId();
  return (
    <div class={kind}>
      <label for={id}>{label}</label>
      {control({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

interface TextFieldProps extends FieldProps {
  initial?: string | null;
  /** There is no `maxlength`, which would silently cut what is pasted. */
  pattern?: string;
  /** What it must be, in words that follow its label. */
  rule?: string;
  type?: "text" | "search" | "password" | "date" | "datetime-local";
}

const LATEST: Record<string, string> = { date: "9999-12-31", "datetime-local": "9999-12-31T23:59" };

export function TextField({ label, hint, initial, pattern, rule, type = "text", ...attributes }: TextFieldProps) {
  const checks = { pattern: pattern && `\\s*(?:${pattern})\\s*`, max: LATEST[type], "data-rule": rule };
  // Preact types each kind of input apart, and takes no union of them.
  const kind: Record<string, string> = { type };
  const verbatim = {
    autocomplete: type === "password" ? "current-password" : "off",
    autocapitalize: "none",
    spellcheck: false,
  } as const;
  return (
    <Field
      label={label}
      hint={hint}
      control={(own) => (
        <input {...own} {...checks} {...verbatim} {...attributes} {...kind} defaultValue={initial ?? ""} />
      )}
    />
  );
}

/** One line of text, such as a name. */
export function LineField({ maxLength, ...props }: TextFieldProps & { maxLength: number }) {
  return (
    <TextField {...props} pattern={`\\S.{0,${maxLength - 1}}`} rule={ruleText({ kind: "oneLine", max: maxLength })} />
  );
}

/** A name that goes into an address. */
export function HandleField({ maxLength, ...props }: FieldProps & { maxLength: number }) {
  return (
    <TextField
      {...props}
      required
      pattern={`[A-Za-z0-9._\\-]{1,${maxLength}}`}
      rule={ruleText({ kind: "name", max: maxLength })}
    />
  );
}

export function LinesField({ label, hint, initial, ...attributes }: FieldProps & { initial: string[] }) {
  return (
    <Field
      label={label}
      hint={hint}
      control={(own) => <textarea {...own} {...attributes} rows={3} defaultValue={initial.join("\n")} />}
    />
  );
}

interface NumberFieldProps extends FieldProps {
  min: number;
  max: number;
  initial?: number | string | null;
  hasDecimals?: boolean;
}

export function NumberField({ label, hint, initial, hasDecimals, ...attributes }: NumberFieldProps) {
  const rule = ruleText({ kind: hasDecimals ? "number" : "wholeNumber", min: attributes.min, max: attributes.max });
  const step = hasDecimals ? "any" : 1;
  return (
    <Field
      label={label}
      hint={hint}
      control={(own) => (
        <input
          {...own}
          {...attributes}
          type="number"
          step={step}
          data-rule={rule}
          defaultValue={String(initial ?? "")}
        />
      )}
    />
  );
}

export function FileField({ label, hint }: { label: string; hint: string }) {
  const accept = ".xlsx,.xls,.csv,.tsv,.txt";
  return (
    <Field
      label={label}
      hint={hint}
      control={(own) => (
        <input {...own} name="file" type="file" accept={accept} required data-rule={t("fields.mustChosen")} />
      )}
    />
  );
}

export type Choices = [value: string, label: string][];

interface SelectFieldProps extends FieldProps {
  choices: Choices;
  initial?: string | null;
  onChoose?: (value: string) => void;
}

export function SelectField({ label, hint, name, choices, initial, onChoose }: SelectFieldProps) {
  const options = choices.map(([value, text]) => (
    <option key={value} value={value} selected={value === initial}>
      {disarmed(text)}
    </option>
  ));
  return (
    <Field
      label={label}
      hint={hint}
      control={(own) => (
        <select {...own} name={name} onChange={(event) => onChoose?.(event.currentTarget.value)}>
          {options}
        </select>
      )}
    />
  );
}

interface CheckboxProps extends FieldProps {
  initial?: boolean;
  value?: string;
  onToggle?: (isChecked: boolean) => void;
}

export function Checkbox({ label, name, initial, value = "on", onToggle }: CheckboxProps) {
  return (
    <Field
      label={label}
      kind="field checkbox"
      control={(own) => (
        <input
          {...own}
          type="checkbox"
          name={name}
          value={value}
          defaultChecked={initial}
          onChange={(event) => onToggle?.(event.currentTarget.checked)}
        />
      )}
    />
  );
}

export const FieldGrid = ({ children }: WithChildren) => <div class="field-grid">{children}</div>;

/** Fields that count only for some values of another. They keep what was typed while they do not. */
export function ShownIf({ when, children }: { when: boolean } & WithChildren) {
  return (
    <fieldset hidden={!when} disabled={!when}>
      {children}
    </fieldset>
  );
}
