// The fields of a destination's filter, and what they add up to.

import { useState } from "preact/hooks";
import { readDestination } from "../api/lists";
import type { Destination, DestinationFilter, Seller } from "../api/types";
import { t } from "../language/language";
import { type Choices, Checkbox, NumberField, SelectField, ShownIf } from "../ui/fields";
import { type Values, FieldError, numberOrNothing } from "../ui/forms";

/** Nothing stands for all. */
type Chosen = string[] | null | undefined;

export const TOPICS = {
  created: t("destinationFilter.newProducts"),
  removed: t("destinationFilter.removals"),
  price: t("destinationFilter.anyPriceChange"),
  priceDrop: t("destinationFilter.priceDrops"),
  stock: t("destinationFilter.anyStockChange"),
  soldOut: t("common.soldOut"),
  restocked: t("destinationFilter.backInStock"),
  content: t("destinationFilter.otherDetails"),
  offer: t("destinationFilter.offers"),
  problem: t("destinationFilter.problems"),
};

interface ChoiceListProps {
  label: string;
  name: string;
  allLabel: string;
  groupLabel: string;
  choices: Choices;
  initial: Chosen;
  onChange?: (chosen: Chosen) => void;
}

/** All, or those that are ticked. */
function ChoiceList({ label, name, allLabel, groupLabel, choices, initial, onChange }: ChoiceListProps) {
  const [state, setState] = useState({ isSome: Boolean(initial), ticked: initial ?? [] });
  function change(part: Partial<typeof state>) {
    const next = { ...state, ...part };
    setState(next);
    onChange?.(next.isSome ? next.ticked : null);
  }
  const toggle = (value: string) => (isTicked: boolean) =>
    change({ ticked: isTicked ? [...state.ticked, value] : state.ticked.filter((other) => other !== value) });
  return (
    <>
      <SelectField
        label={label}
        name={name}
        choices={[
          ["", allLabel],
          ["some", t("destinationFilter.onlyThoseChosen")],
        ]}
        initial={initial ? "some" : ""}
        onChoose={(value) => change({ isSome: Boolean(value) })}
      />
      <ShownIf when={state.isSome}>
        <div class="choices" role="group" aria-label={groupLabel}>
          {choices.map(([value, text]) => (
            <Checkbox
              key={value}
              label={text}
              name={`${name}-ticked`}
              value={value}
              initial={initial?.includes(value)}
              onToggle={toggle(value)}
            />
          ))}
        </div>
      </ShownIf>
    </>
  );
}

export function FilterFields({ sellers, filter = {} }: { sellers: Seller[]; filter?: DestinationFilter }) {
  const [topics, setTopics] = useState<Chosen>(filter.on);
  // A filter may name a seller that is not registered, and saving must not drop it.
  const ids = new Set([...sellers.map(({ sellerId }) => sellerId), ...(filter.sellers ?? [])]);
  return (
    <>
      <ChoiceList
        label={t("common.sellers")}
        name="sellers"
        allLabel={t("common.everySeller")}
        groupLabel={t("destinationFilter.chosenSellers")}
        choices={[...ids].map((id) => [id, id])}
        initial={filter.sellers}
      />
      <ChoiceList
        label={t("common.events")}
        name="on"
        allLabel={t("common.everyProductEvent")}
        groupLabel={t("destinationFilter.chosenEvents")}
        choices={Object.entries(TOPICS)}
        initial={filter.on}
        onChange={setTopics}
      />
      <ShownIf when={Boolean(topics?.includes("priceDrop"))}>
        <NumberField
          label={t("destinationFilter.smallestDropIn")}
          name="minDropPercent"
          min={0}
          max={99}
          placeholder={t("common.any")}
          initial={filter.minDropPercent}
        />
      </ShownIf>
    </>
  );
}

export function filterOf(values: Values, data: FormData): DestinationFilter {
  function chosen(name: string) {
    if (!values[name]) return undefined;
    const ticked = data.getAll(`${name}-ticked`) as string[];
    if (!ticked.length) throw new FieldError(name, t("destinationFilter.mustHaveAt"));
    return ticked;
  }
  return { sellers: chosen("sellers"), on: chosen("on"), minDropPercent: numberOrNothing(values.minDropPercent) };
}

const areSame = (one: Chosen, other: Chosen) =>
  one && other ? one.length === other.length && one.every((choice) => other.includes(choice)) : !one && !other;

/** `current`, with the boxes that were ticked or unticked since `shown`. */
function merged(shown: Chosen, entered: Chosen, current: Chosen) {
  if (areSame(shown, entered)) return current;
  if (!shown || !entered || !current) return entered;
  const kept = current.filter((choice) => entered.includes(choice) || !shown.includes(choice));
  const all = new Set([...kept, ...entered.filter((choice) => !shown.includes(choice))]);
  return all.size ? [...all] : entered;
}

/** Nothing if it was left alone. The API replaces a filter whole, so what was changed is laid over the one that it has now. */
export async function changedFilter(
  { name, filter: shown }: Destination,
  entered: DestinationFilter,
): Promise<DestinationFilter | undefined> {
  const isDropChanged = (shown.minDropPercent ?? null) !== (entered.minDropPercent ?? null);
  if (!isDropChanged && areSame(shown.sellers, entered.sellers) && areSame(shown.on, entered.on)) return undefined;
  const { filter: current } = await readDestination(name);
  const on = merged(shown.on, entered.on, current.on);
  // The API refuses a smallest drop without that topic.
  const keptDrop = on?.includes("priceDrop") ? current.minDropPercent : undefined;
  return {
    sellers: merged(shown.sellers, entered.sellers, current.sellers),
    on,
    minDropPercent: isDropChanged ? entered.minDropPercent : keptDrop,
  };
}
