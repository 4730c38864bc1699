// The forms that set demand weights, one at a time or from a spreadsheet.

import { api, reply } from "../api/client";
import { readProduct, readSeller } from "../api/lists";
import type { Seller, Weight } from "../api/types";
import { decimal } from "../language/format";
import { t } from "../language/language";
import type { ButtonProps } from "../ui/buttons";
import { DialogButton, FormDialog, openDialog } from "../ui/dialogs";
import { FileField, NumberField, TextField } from "../ui/fields";
import { FieldError, type Values } from "../ui/forms";
import { Table, type Column } from "../ui/table";
import { warning } from "../ui/toasts";
import { LeftOutNotes, chosenFile, sendInParts } from "./uploads";

const MAX_WEIGHT = 1_000_000;
const WEIGHTS_PER_CALL = 1_000;
const ROWS_PREVIEWED = 5;
const UNKNOWN_ITEMS_NAMED = 10;

/** Why a seller's weights steer nothing, if they do not. */
export function whyWeightsAreIdle({ sellerId: seller, mode, schedule }: Seller) {
  if (mode !== "adaptive") return t("weights.weightsHaveNo", { seller });
  return schedule?.status !== "ACTIVE" && t("weights.weightsHaveNoEffect", { seller });
}

const putWeights = (items: Weight[]) => reply(api.PUT("/v1/demand", { body: { items } }));

/** Without a `known` weight, the form asks for an item. */
export function SetWeightButton({ known, ...button }: ButtonProps & { known?: Weight }) {
  async function set(values: Values) {
    const [itemNo, weight] = [known?.itemNo ?? Number(values.itemNo), Number(values.weight)];
    const { unknown } = await putWeights([{ itemNo, weight }]);
    if (unknown.length && known) throw new Error(t("weights.crawlerNoLonger"));
    if (unknown.length) throw new FieldError("itemNo", t("weights.notKnownProduct"));
    const done = t("weights.weightItemNo", { itemNo, weight: decimal(weight) });
    const idle = await readProduct(itemNo)
      .then(({ sellerId }) => readSeller(sellerId))
      .then(whyWeightsAreIdle, () => false);
    return idle ? warning(`${done} ${idle}`) : done;
  }
  const title = known ? t("weights.setWeightItem", { itemNo: known.itemNo }) : t("common.setWeight");
  return (
    <DialogButton {...button} needs="shop">
      <FormDialog title={title} submitLabel={t("weights.setWeight")} onSubmit={set}>
        {!known && (
          <TextField
            label={t("common.itemNumber")}
            name="itemNo"
            required
            pattern="0*[1-9][0-9]{0,14}"
            rule={t("weights.itemNoRule")}
          />
        )}
        <NumberField
          label={t("common.weight")}
          name="weight"
          min={0}
          max={MAX_WEIGHT}
          hasDecimals
          required
          initial={known?.weight}
          hint={t("weights.viewsOrdersIn")}
        />
      </FormDialog>
    </DialogButton>
  );
}

async function sendWeights(weights: Weight[]) {
  const unknown = (await sendInParts(weights, WEIGHTS_PER_CALL, putWeights)).flatMap((answer) => answer.unknown);
  const done = t("weights.uploadDone", { count: weights.length - unknown.length });
  if (!unknown.length) return done;
  const list = unknown.slice(0, UNKNOWN_ITEMS_NAMED).join(", ") + (unknown.length > UNKNOWN_ITEMS_NAMED ? ", …" : "");
  return warning(`${done} ${t("weights.skippedUnknownItem", { count: unknown.length, list })}`);
}

async function readFile(_values: Values, data: FormData) {
  const sheet = await reply(api.POST("/v1/sheets/weights", chosenFile(data)));
  const count = sheet.items.length;
  const highest = decimal(sheet.items.reduce((most, { weight }) => Math.max(most, weight), 0));
  const columns: Column<Weight>[] = [
    [t("common.itemNumber"), (row) => row.itemNo],
    [t("common.weight"), (row) => decimal(row.weight), "number"],
  ];
  openDialog(
    <FormDialog
      title={t("weights.uploadQuestion", { count })}
      submitLabel={t("weights.uploadSubmit", { count })}
      onSubmit={() => sendWeights(sheet.items)}
    >
      <LeftOutNotes sheet={sheet} />
      <p>{t("weights.highestHighestProducts", { highest })}</p>
      <Table rows={sheet.items.slice(0, ROWS_PREVIEWED)} keyOf={(row) => row.itemNo} columns={columns} />
    </FormDialog>,
  );
}

export function UploadWeightsButton() {
  return (
    <DialogButton label={t("weights.uploadWeights")} needs="shop" class="primary">
      <FormDialog title={t("weights.uploadWeights")} submitLabel={t("common.readFile")} onSubmit={readFile}>
        <FileField label={t("common.workbookCsvFile")} hint={t("weights.needsColumnsItem")} />
      </FormDialog>
    </DialogButton>
  );
}
