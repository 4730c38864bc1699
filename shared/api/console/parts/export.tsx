// The buttons that export a list of products. The API makes the file, in parts.
import { useState } from "preact/hooks";
import type { operations } from "../../generated/openapi";
import { api } from "../api/client";
import { language, t } from "../language/language";
import { ActionButton } from "../ui/buttons";
import { Checkbox } from "../ui/fields";

type ExportQuery = NonNullable<operations["export_products"]["parameters"]["query"]>;
type Format = NonNullable<ExportQuery["format"]>;

const RELEASE_FILE_AFTER_MS = 60_000;

function save(name: string, parts: Blob[]) {
  const href = URL.createObjectURL(new Blob(parts));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), RELEASE_FILE_AFTER_MS);
  return name;
}

async function download(name: string, query: ExportQuery & { format: Format }) {
  const parts: Blob[] = [];
  let cursor: string | undefined;
  do {
    const { data, response } = await api.GET("/v1/export", {
      params: { query: { ...query, cursor } },
      parseAs: "blob",
    });
    parts.push(data ?? new Blob());
    cursor = response.headers.get("Next-Cursor") ?? undefined;
  } while (cursor);
  // Workbooks cannot be joined.
  const files = query.format === "xlsx" ? parts.map((part) => [part]) : [parts];
  const names = files.map((file, index) =>
    save(`${name}${files.length > 1 ? `-${index + 1}` : ""}.${query.format}`, file),
  );
  return t("export.savedNames", { names: names.join(", ") });
}

/** `name` is the file's, without its ending. */
export function ExportButtons({ name, filters }: { name: string; filters: ExportQuery }) {
  const [bySize, setBySize] = useState(false);
  const exportAs = (format: Format) => () =>
    download(bySize ? `${name}-by-size` : name, { ...filters, format, bySize, language });
  return (
    <>
      <Checkbox label={t("export.oneRowFor")} name="bySize" onToggle={setBySize} />
      <ActionButton label={t("export.exportExcel")} needs="read" class="primary" action={exportAs("xlsx")} />
      <ActionButton label={t("export.exportCsv")} needs="read" action={exportAs("csv")} />
      <ActionButton label={t("export.exportJsonl")} needs="read" action={exportAs("jsonl")} />
    </>
  );
}
