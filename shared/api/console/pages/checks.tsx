import { api, hasStatus, reply } from "../api/client";
import { moment, NONE, won } from "../language/format";
import { t } from "../language/language";
import { askCheck, CheckBadge, CheckDetails, checkOutcome, checkReason, type AskedCheck } from "../parts/checks";
import { LookedUpProduct } from "../parts/products";
import { useRemembered } from "../state/place";
import { may } from "../state/session";
import { NumberField, TextField } from "../ui/fields";
import { Complaint, FieldError, useForm, type Values } from "../ui/forms";
import { Card, Empty, Heading, TwoLines } from "../ui/layout";
import { Table, type Column } from "../ui/table";

const MAX_CHECKS_SHOWN = 10;

/** `text` is an item number, or a product's address in any form that a search takes. */
async function checkOf({ itemNo: text = "", maxAgeSeconds, timeoutSeconds }: Values) {
  const unknown = new FieldError("itemNo", t("checks.notProductWhich"));
  const found = /^\d+$/.test(text)
    ? Number(text)
    : (await reply(api.GET("/v1/products", { params: { query: { q: text, limit: 1 } } }))).items[0]?.itemNo;
  if (!found) throw unknown;
  return askCheck(found, { maxAgeSeconds: Number(maxAgeSeconds), timeoutSeconds: Number(timeoutSeconds) }).catch(
    (error) => {
      throw hasStatus(error, 404) ? unknown : error;
    },
  );
}

const EARLIER_COLUMNS: Column<AskedCheck>[] = [
  [
    t("common.product"),
    ({ itemNo }) => (
      <TwoLines second={itemNo}>
        <LookedUpProduct itemNo={itemNo} />
      </TwoLines>
    ),
    "wide",
  ],
  [
    t("common.answer"),
    (check) => (
      <TwoLines second={checkReason(check)}>
        <CheckBadge check={check} />
      </TwoLines>
    ),
    "wide",
  ],
  [t("common.price"), ({ reason, price }) => (reason ? NONE : won(price)), "number"],
  [t("checks.asked"), (check) => moment(check.askedAt), "number"],
];

export function ChecksPage() {
  const [checks = [], setChecks] = useRemembered<AskedCheck[]>("checks");
  const { form, busy, complaint } = useForm(async (values) => {
    const check = await checkOf(values);
    setChecks([check, ...checks].slice(0, MAX_CHECKS_SHOWN));
    return checkOutcome(check);
  });
  const [latest, ...earlier] = checks;
  const heading = <Heading title={t("common.checks")} detail={t("checks.askMarketplaceFor")} />;
  if (!may("shop"))
    return (
      <>
        {heading}
        <Card>
          <Empty title={t("checks.keyMayOnly")}>{t("checks.checkNeedsShop")}</Empty>
        </Card>
      </>
    );
  return (
    <>
      {heading}
      <form class="check-form" aria-label={t("checks.checkProduct")} {...form}>
        <TextField
          label={t("checks.itemNumberLink")}
          name="itemNo"
          required
          pattern="0*[1-9][0-9]{0,14}|.{0,240}/.{1,250}"
          rule={t("checks.mustDigitsProduct")}
        />
        <NumberField
          label={t("checks.oldestAnswerIn")}
          name="maxAgeSeconds"
          min={0}
          max={86_400}
          required
          initial={0}
          hint={t("checks.with0Read")}
        />
        <NumberField
          label={t("checks.longestWaitIn")}
          name="timeoutSeconds"
          min={1}
          max={25}
          required
          initial={5}
          hint={t("checks.afterAnswerUnknown")}
        />
        <button class="primary" {...busy}>
          {t("checks.check")}
        </button>
      </form>
      <Complaint text={complaint} />
      {latest ? (
        <Card title={t("common.answer")} detail={<LookedUpProduct key={latest.itemNo} itemNo={latest.itemNo} />}>
          <CheckDetails check={latest} />
        </Card>
      ) : (
        <Card>
          <Empty title={t("checks.noCheckYet")}>{t("checks.eachTakesTwo")}</Empty>
        </Card>
      )}
      {earlier.length > 0 && (
        <Card title={t("checks.earlierAnswers")} detail={t("checks.thoseAskedFor")}>
          <Table rows={earlier} keyOf={(check) => check.askedAt} columns={EARLIER_COLUMNS} />
        </Card>
      )}
    </>
  );
}
