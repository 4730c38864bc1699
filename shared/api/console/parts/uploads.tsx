// Spreadsheets that staff upload. The API reads them, and what it has read is shown before anything is changed.

import { asUpload } from "../api/client";
import type { Schemas } from "../api/types";
import { t } from "../language/language";
import { explain } from "../language/refusals";
import { disarmed, shortened } from "../text/marks";
import { FieldError } from "../ui/forms";

const MAX_FILE_BYTES = 4 * 2 ** 20;
const MAX_ROWS_NAMED = 20;

const WHY_LEFT_OUT: Record<Schemas["LeftOut"], string> = {
  total: t("uploads.total"),
  note: t("uploads.note"),
  noWeight: t("uploads.noWeight"),
};

/** A larger one would be refused by a gateway, with no reason given. */
export function chosenFile(data: FormData) {
  const file = data.get("file") as File;
  if (file.size > MAX_FILE_BYTES)
    throw new FieldError("file", t("uploads.mustAtMost", { size: MAX_FILE_BYTES / 2 ** 20 }));
  return asUpload(file);
}

export function LeftOutNotes({
  sheet: { leftOut, unusedColumns },
}: {
  sheet: { leftOut: Schemas["LeftOutRow"][]; unusedColumns: string[] };
}) {
  const rows = leftOut
    .slice(0, MAX_ROWS_NAMED)
    .map(({ row, why }) => t("uploads.rowRowWhy", { row, why: WHY_LEFT_OUT[why] }));
  const list = rows.join(", ") + (leftOut.length > rows.length ? ", …" : "");
  return (
    <>
      {leftOut.length > 0 && <p>{t("uploads.leftOutList", { list })}</p>}
      {unusedColumns.length > 0 && (
        <p class="detail">
          {t("uploads.columnsNotUsed", { list: disarmed(shortened(unusedColumns.join(", "), 300)) })}
        </p>
      )}
    </>
  );
}

/** Sends the rows a part at a time, and says how far it came if it is stopped. */
export async function sendInParts<Row, Answer>(rows: Row[], partSize: number, send: (part: Row[]) => Promise<Answer>) {
  const answers: Answer[] = [];
  for (let start = 0; start < rows.length; start += partSize) {
    try {
      answers.push(await send(rows.slice(start, start + partSize)));
    } catch (error) {
      const progress = t("uploads.stoppedAfterDone", { done: start, total: rows.length });
      throw new Error(`${progress}\n${explain(error)}`, { cause: error });
    }
  }
  return answers;
}
