// A page's filters, which the address holds.

import type { TargetedEvent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Seller } from "../api/types";
import { t } from "../language/language";
import { address, hrefOf } from "../state/address";
import { shortened } from "../text/marks";
import { type Choices, SelectField } from "./fields";
import { findFault, type Values, valuesOf } from "./forms";
import type { WithChildren } from "./layout";
import { legibleName } from "./text";
import { report } from "./toasts";

interface FilterFormProps extends WithChildren {
  kind?: string;
  /** For filters that the address leaves out. */
  defaults?: Values;
  /** For a submission that changes nothing. */
  onRepeat?: () => void;
}

/** Choices and dates apply at once, and typed text when the form is submitted. */
export function FilterForm({ kind = "", defaults, onRepeat, children }: FilterFormProps) {
  const { section, query } = address.value;
  const form = useRef<HTMLFormElement>(null);
  const wanted = String(new URLSearchParams({ ...defaults, ...Object.fromEntries(query) } as Record<string, string>));
  useLayoutEffect(() => {
    const values = new URLSearchParams(wanted);
    for (const control of form.current?.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[name]") ?? []) {
      const value = values.get(control.name) ?? "";
      if (control.value !== value) control.value = value;
      if (control instanceof HTMLSelectElement && control.selectedIndex < 0) control.selectedIndex = 0;
    }
  }, [wanted]);

  function apply(event: TargetedEvent<HTMLFormElement>) {
    event.preventDefault();
    const fault = findFault(event.currentTarget);
    report(fault ? { tone: "bad", text: fault } : undefined);
    if (fault) return;
    const href = hrefOf(section, valuesOf(event.currentTarget));
    if (href === location.hash) onRepeat?.();
    else location.replace(href);
  }

  function onChange(event: TargetedEvent<HTMLFormElement>) {
    // A date that is half typed is not valid yet.
    if (event.target instanceof Element && event.target.matches("select, [type=date]:valid")) apply(event);
  }
  return (
    <form
      ref={form}
      class={`filters ${kind}`}
      role="search"
      aria-label={t("filters.filters")}
      noValidate
      onChange={onChange}
      onSubmit={apply}
    >
      {children}
    </form>
  );
}

interface SellerFilterProps {
  sellers: Seller[];
  chosen: string | null;
  allowsAll?: boolean;
}

export function SellerFilter({ sellers, chosen, allowsAll }: SellerFilterProps) {
  const choices: Choices = sellers.map(({ sellerId, name }) => [sellerId, shortened(legibleName(name, sellerId), 60)]);
  // A deleted seller's history stays, and the form must not claim to show every seller's.
  if (chosen && !sellers.some(({ sellerId }) => sellerId === chosen)) choices.push([chosen, chosen]);
  if (allowsAll) choices.unshift(["", t("filters.allSellers")]);
  return <SelectField label={t("common.seller")} name="seller" choices={choices} initial={chosen} />;
}
