import { api, hasStatus, reply } from "../api/client";
import type { OfferPreview, OfferRules, Schemas } from "../api/types";
import { whole, won } from "../language/format";
import { t } from "../language/language";
import { jobOutcome } from "../parts/crawling";
import { RuleFields, rulesOf } from "../parts/rule-fields";
import type { PageProps } from "../state/address";
import { useLive } from "../state/live";
import { may } from "../state/session";
import { DialogButton, FormDialog, openDialog } from "../ui/dialogs";
import { Complaint, useForm } from "../ui/forms";
import { Fact, Facts, Heading, Notice } from "../ui/layout";
import { Table, type Column } from "../ui/table";
import { Clamped, legibleName } from "../ui/text";

type PriceMove = Schemas["PriceMove"];

const MOVES_SHOWN = 10;

const readRules = () => reply(api.GET("/v1/offer-rules"));

/** A large catalogue is previewed in parts. */
async function readPreview(body: OfferRules) {
  const parts: OfferPreview[] = [];
  do {
    const cursor = parts.at(-1)?.nextCursor ?? undefined;
    parts.push(await reply(api.POST("/v1/offer-rules/preview", { params: { query: { cursor } }, body })));
  } while (parts.at(-1)?.nextCursor);
  return parts;
}

function PreviewDialog({ rules, parts }: { rules: OfferRules; parts: OfferPreview[] }) {
  const total = (name: "products" | "onSale" | "rise" | "fall" | "appear" | "withheld") =>
    parts.reduce((sum, part) => sum + part[name], 0);
  const size = ({ from, to }: PriceMove) => Math.abs(to - from);
  const moves = parts.flatMap((part) => part.largestMoves).sort((one, other) => size(other) - size(one));
  const columns: Column<PriceMove>[] = [
    [t("offerRules.largestMoves"), ({ itemNo, name }) => <Clamped text={legibleName(name, itemNo)} />, "wide"],
    [t("common.priceBefore"), ({ from }) => won(from), "number"],
    [t("common.priceAfter"), ({ to }) => won(to), "number"],
  ];
  async function apply() {
    const job = await reply(api.PUT("/v1/offer-rules", { body: rules }));
    return jobOutcome(t("offerRules.changedOffer", { count: job.count }), job);
  }
  return (
    <FormDialog
      title={t("offerRules.applyTheseRules")}
      submitLabel={t("offerRules.applyRules")}
      isDestructive
      onSubmit={apply}
    >
      <p>{t("offerRules.onSaleProduct", { onSale: total("onSale"), products: total("products") })}</p>
      <Facts>
        <Fact label={t("offerRules.pricesRise")}>{whole(total("rise"))}</Fact>
        <Fact label={t("offerRules.pricesFall")}>{whole(total("fall"))}</Fact>
        <Fact label={t("offerRules.newlyOnSale")}>{whole(total("appear"))}</Fact>
        <Fact label={t("offerRules.newlyWithheld")}>{whole(total("withheld"))}</Fact>
      </Facts>
      <Table rows={moves.slice(0, MOVES_SHOWN)} keyOf={(move) => move.itemNo} columns={columns} />
    </FormDialog>
  );
}

/** Nothing is applied until its preview has been seen. */
function RulesForm({ rules }: { rules: OfferRules | null }) {
  const { form, busy, complaint } = useForm(async (values) => {
    const entered = rulesOf(values);
    openDialog(<PreviewDialog rules={entered} parts={await readPreview(entered)} />);
  });
  return (
    <form {...form} aria-label={t("common.offerRules")}>
      <fieldset class="stack" disabled={!may("admin")}>
        <RuleFields rules={rules} />
        <Complaint text={complaint} />
        <div class="actions">
          {may("admin") && (
            <button class="primary" {...busy}>
              {t("offerRules.preview")}
            </button>
          )}
        </div>
      </fieldset>
    </form>
  );
}

function DeleteRulesButton() {
  async function remove() {
    const job = await reply(api.DELETE("/v1/offer-rules"));
    return jobOutcome(t("offerRules.endedOffer", { count: job.count }), job);
  }
  return (
    <DialogButton label={t("offerRules.deleteRules")} class="danger">
      <FormDialog
        title={t("offerRules.deleteOfferRules")}
        submitLabel={t("offerRules.deleteRules")}
        isDestructive
        onSubmit={remove}
      >
        <p>{t("offerRules.everyOfferEnds")}</p>
      </FormDialog>
    </DialogButton>
  );
}

export function OfferRulesPage({ status: { selling } }: PageProps) {
  // The rules may have been deleted since the status was read.
  const unlessDeleted = (error: unknown) => (hasStatus(error, 404) ? null : Promise.reject(error as Error));
  const rules = useLive(String(selling.hasRules), async () =>
    selling.hasRules ? readRules().catch(unlessDeleted) : null,
  );
  if (rules === undefined) return null;
  return (
    <>
      <Heading title={t("common.offerRules")} detail={t("offerRules.theyTurnEach")}>
        {rules && <DeleteRulesButton />}
      </Heading>
      {selling.applying && <Notice tone="info" title={t("offerRules.offersBeingBrought")} />}
      {!rules && (
        <Notice tone="plain" title={t("offerRules.thereNoRules")} detail={t("offerRules.untilThereProducts")} />
      )}
      <RulesForm key={JSON.stringify(rules)} rules={rules} />
    </>
  );
}
