// The fields of the offer rules, and the rules that they add up to. Each is named by its path in those rules, so that
// the API's refusal finds it.

import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Condition, Margin, OfferRules } from "../api/types";
import { t } from "../language/language";
import { may } from "../state/session";
import { LinesField, NumberField, TextField } from "../ui/fields";
import { type Values, FieldError, numberOrNothing } from "../ui/forms";
import { Card } from "../ui/layout";

const MAX_AMOUNT = 1_000_000_000_000;
const MAX_UNITS = 1_000_000;

const LISTS = [
  { name: "sellers", label: t("ruleFields.sellerIds") },
  { name: "brandCodes", label: t("ruleFields.brandCodes"), pattern: "\\d+(\\s*,\\s*\\d+)*" },
  { name: "categoryKeys", label: t("ruleFields.categoryKeysStart") },
  { name: "conditions", label: t("ruleFields.conditions") },
  { name: "shippingTypes", label: t("ruleFields.shippingTypes") },
] as const;

function ConditionFields({ path, initial }: { path: string; initial?: Condition | null }) {
  const rule = t("ruleFields.mustValuesWith");
  return (
    <div class="rule-grid">
      {LISTS.map(({ name, ...field }) => (
        <TextField
          key={name}
          {...field}
          name={`${path}.${name}`}
          initial={initial?.[name]?.join(", ")}
          placeholder={t("common.any")}
          rule={rule}
        />
      ))}
      <NumberField
        label={t("ruleFields.lowestCost")}
        name={`${path}.minCost`}
        min={0}
        max={MAX_AMOUNT}
        initial={initial?.minCost}
        placeholder={t("common.any")}
      />
      <NumberField
        label={t("ruleFields.highestCost")}
        name={`${path}.maxCost`}
        min={0}
        max={MAX_AMOUNT}
        initial={initial?.maxCost}
        placeholder={t("common.any")}
      />
    </div>
  );
}

function MarginFields({ path, initial }: { path: string; initial?: Margin }) {
  const [startsOpen] = useState(Boolean(initial?.when));
  return (
    <>
      <div class="rule-grid">
        <NumberField
          label={t("ruleFields.marginInPercent")}
          name={`${path}.percent`}
          min={0}
          max={1_000}
          hasDecimals
          initial={initial?.percent}
        />
        <NumberField
          label={t("ruleFields.leastProfitIn")}
          name={`${path}.minProfit`}
          min={0}
          max={MAX_AMOUNT}
          initial={initial?.minProfit}
        />
      </div>
      <details open={startsOpen}>
        <summary>{t("ruleFields.onlyForSome")}</summary>
        <ConditionFields path={`${path}.when`} initial={initial?.when} />
      </details>
    </>
  );
}

interface RuleListProps<Rule> {
  name: string;
  title: string;
  detail: string;
  rowTitle: (number: number) => string;
  addLabel: string;
  initial: (Rule | undefined)[];
  /** It needs at least one, and their order matters. */
  isOrdered?: boolean;
  Fields: (props: { path: string; initial?: Rule }) => VNode;
}

/** A row keeps its key as it moves, and so its fields keep what was typed. */
function RuleList<Rule>({ name, title, detail, rowTitle, addLabel, initial, isOrdered, Fields }: RuleListProps<Rule>) {
  const [keys, setKeys] = useState(initial.map((_, key) => key));
  const nextKey = useRef(initial.length);
  const moveUp = (key: number, index: number) => setKeys(keys.toSpliced(index, 1).toSpliced(index - 1, 0, key));
  const add = may("admin") && (
    <button type="button" onClick={() => setKeys([...keys, nextKey.current++])}>
      {addLabel}
    </button>
  );
  return (
    <Card title={title} detail={detail} actions={add}>
      {keys.map((key, index) => (
        <div key={key} class="rule" role="group" aria-label={rowTitle(index + 1)}>
          <div class="heading">
            <h3>{rowTitle(index + 1)}</h3>
            <div class="actions">
              {isOrdered && index > 0 && (
                <button type="button" class="quiet" onClick={() => moveUp(key, index)}>
                  {t("ruleFields.moveUp")}
                </button>
              )}
              {(!isOrdered || keys.length > 1) && (
                <button type="button" class="quiet" onClick={() => setKeys(keys.toSpliced(index, 1))}>
                  {t("ruleFields.remove")}
                </button>
              )}
            </div>
          </div>
          <Fields path={`${name}[${index}]`} initial={initial[key]} />
        </div>
      ))}
    </Card>
  );
}

export function RuleFields({ rules }: { rules: OfferRules | null }) {
  return (
    <>
      <RuleList
        name="margins"
        title={t("ruleFields.margins")}
        isOrdered
        initial={rules?.margins ?? [undefined]}
        Fields={MarginFields}
        detail={t("ruleFields.firstMatchesProduct")}
        rowTitle={(number) => t("ruleFields.marginNumber", { number })}
        addLabel={t("ruleFields.addMargin")}
      />
      <Card title={t("ruleFields.priceStockName")}>
        <div class="rule">
          <div class="rule-grid">
            <NumberField
              label={t("ruleFields.feeInPercent")}
              name="feePercent"
              min={0}
              max={99}
              hasDecimals
              initial={rules?.feePercent}
              hint={t("ruleFields.whatYouPay")}
            />
            <NumberField
              label={t("ruleFields.roundUp")}
              name="roundTo"
              min={1}
              max={MAX_UNITS}
              initial={rules?.roundTo}
              hint={t("ruleFields.roundToHint")}
            />
            <NumberField
              label={t("ruleFields.endIn")}
              name="endIn"
              min={0}
              max={MAX_UNITS}
              initial={rules?.endIn}
              hint={t("ruleFields.endInHint")}
            />
            <NumberField
              label={t("ruleFields.unitsKeptBack")}
              name="stockBuffer"
              min={0}
              max={MAX_UNITS}
              initial={rules?.stockBuffer}
              hint={t("ruleFields.eachSize")}
            />
            <NumberField
              label={t("ruleFields.mostUnitsOffered")}
              name="maxStock"
              min={1}
              max={MAX_UNITS}
              initial={rules?.maxStock}
              hint={t("ruleFields.mostOfEachSize")}
            />
          </div>
          <LinesField
            label={t("ruleFields.wordsTakeOut")}
            name="removeFromNames"
            initial={rules?.removeFromNames ?? []}
            hint={t("ruleFields.oneOnEach")}
          />
        </div>
      </Card>
      <RuleList
        name="exclude"
        title={t("ruleFields.exclusions")}
        initial={rules?.exclude ?? []}
        Fields={ConditionFields}
        detail={t("ruleFields.productMatchesEvery")}
        rowTitle={(number) => t("ruleFields.exclusionNumber", { number })}
        addLabel={t("ruleFields.addExclusion")}
      />
    </>
  );
}

function listOf(text: string | undefined, separator: string) {
  const items = text
    ?.split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
  return items?.length ? items : undefined;
}

function conditionAt(path: string, values: Values): Condition {
  const list = (name: string) => listOf(values[`${path}.${name}`], ",");
  return {
    sellers: list("sellers"),
    brandCodes: list("brandCodes")?.map(Number),
    categoryKeys: list("categoryKeys"),
    conditions: list("conditions"),
    shippingTypes: list("shippingTypes"),
    minCost: numberOrNothing(values[`${path}.minCost`]),
    maxCost: numberOrNothing(values[`${path}.maxCost`]),
  };
}

const isBlank = (condition: Condition) => Object.values(condition).every((value) => value === undefined);

export function rulesOf(values: Values): OfferRules {
  const pathsOf = (name: string) => [
    ...new Set(Object.keys(values).flatMap((path) => (path.startsWith(`${name}[`) ? path.split(".", 1) : []))),
  ];
  const margin = (path: string) => {
    const when = conditionAt(`${path}.when`, values);
    return {
      when: isBlank(when) ? undefined : when,
      percent: numberOrNothing(values[`${path}.percent`]),
      minProfit: numberOrNothing(values[`${path}.minProfit`]),
    };
  };
  const exclusion = (path: string) => {
    const condition = conditionAt(path, values);
    if (isBlank(condition)) throw new FieldError(path, t("ruleFields.anotherFieldExclusion"));
    return condition;
  };
  const exclude = pathsOf("exclude").map(exclusion);
  return {
    feePercent: numberOrNothing(values.feePercent),
    roundTo: numberOrNothing(values.roundTo),
    endIn: numberOrNothing(values.endIn),
    stockBuffer: numberOrNothing(values.stockBuffer),
    maxStock: numberOrNothing(values.maxStock),
    removeFromNames: listOf(values.removeFromNames, "\n"),
    margins: pathsOf("margins").map(margin),
    exclude: exclude.length ? exclude : undefined,
  };
}
