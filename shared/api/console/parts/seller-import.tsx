// Registers or updates the sellers in a spreadsheet.

import { api, reply } from "../api/client";
import type { ImportedSeller, Schemas } from "../api/types";
import { t } from "../language/language";
import { DialogButton, FormDialog, openDialog } from "../ui/dialogs";
import { Checkbox, FileField } from "../ui/fields";
import type { Values } from "../ui/forms";
import { TwoLines } from "../ui/layout";
import { Table, type Column } from "../ui/table";
import { Clamped } from "../ui/text";
import { LeftOutNotes, chosenFile, sendInParts } from "./uploads";

type Sheet = Schemas["SheetContent_SellerRow"];

const SELLERS_PER_CALL = 25;
const ROWS_PREVIEWED = 50;

const RESULTS: Record<ImportedSeller["result"], string> = {
  added: t("sellerImport.add"),
  updated: t("sellerImport.update"),
  unchanged: t("sellerImport.noChange"),
  registeredAlready: t("sellerImport.registeredAlready"),
};

async function runImport(sheet: Sheet, choices: { update: boolean; dryRun: boolean }) {
  const parts = await sendInParts(sheet.items, SELLERS_PER_CALL, (items) =>
    reply(api.POST("/v1/sheets/sellers/import", { body: { items, ...choices } })),
  );
  const sellers = parts.flatMap((part) => part.items);
  const count = (wanted: ImportedSeller["result"]) => sellers.filter(({ result }) => result === wanted).length;
  return { sellers, added: count("added"), updated: count("updated") };
}

async function readFile(values: Values, data: FormData) {
  const sheet = await reply(api.POST("/v1/sheets/sellers", chosenFile(data)));
  const update = "update" in values;
  const { sellers, added, updated } = await runImport(sheet, { update, dryRun: true });
  async function apply() {
    const done = await runImport(sheet, { update, dryRun: false });
    return t("sellerImport.addedSellerUpdated", { added: done.added, updated: done.updated });
  }
  const columns: Column<ImportedSeller>[] = [
    [
      t("common.seller"),
      ({ name, sellerId }) => (
        <TwoLines second={sellerId}>
          <Clamped text={name} />
        </TwoLines>
      ),
      "wide",
    ],
    [t("sellerImport.schedule"), ({ schedule }) => (schedule ? t("sellerImport.on") : t("sellerImport.off"))],
    [t("sellerImport.result"), ({ result }) => RESULTS[result]],
  ];
  openDialog(
    <FormDialog
      title={t("sellerImport.addSellerUpdate", { added, updated })}
      submitLabel={t("sellerImport.import")}
      onSubmit={apply}
    >
      <LeftOutNotes sheet={sheet} />
      <Table rows={sellers.slice(0, ROWS_PREVIEWED)} keyOf={(seller) => seller.sellerId} columns={columns} />
      {sellers.length > ROWS_PREVIEWED && <p>{t("common.moreRow", { count: sellers.length - ROWS_PREVIEWED })}</p>}
    </FormDialog>,
  );
}

export function ImportSellersButton() {
  return (
    <DialogButton label={t("sellerImport.importSellers")}>
      <FormDialog title={t("sellerImport.importSellers")} submitLabel={t("common.readFile")} onSubmit={readFile}>
        <FileField label={t("common.workbookCsvFile")} hint={t("sellerImport.needsColumnSeller")} />
        <Checkbox label={t("sellerImport.updateSellersRegistered")} name="update" />
      </FormDialog>
    </DialogButton>
  );
}
